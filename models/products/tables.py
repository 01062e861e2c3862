"""The tables of products. Their constraints and indexes are in the migrations."""

from peewee import BigIntegerField, BooleanField, ForeignKeyField, IntegerField, TextField

from models.access.tables import Project
from models.database import Numbered


class Product(Numbered):
    """What the shop sells. Its version covers its variants and sources too.

    No row is ever removed, so a page that was left open cannot reach a later product by its id.
    """

    project = ForeignKeyField(Project)
    project_id: int
    version = IntegerField()
    title = TextField()
    title_key = TextField()
    listing = TextField()  # Its id on the sales platform.
    search_text = TextField()
    # An alias is only another title and listing of that product, and has no variant or source.
    alias_of = ForeignKeyField("self", null=True)
    alias_of_id: int | None
    deleted = BooleanField(default=False)
    first_part = TextField(default="")  # The name of the part whose key is "".
    changed_after = BigIntegerField(default=0)  # The last authorization before its last change.


class Variant(Numbered):
    """One colour and size of a product, in the shop's own words."""

    project = ForeignKeyField(Project)
    product = ForeignKeyField(Product)
    product_id: int
    sku = TextField()
    sku_key = TextField()
    sold_variant = TextField()
    color = TextField()
    size = TextField()
    listed_as = ForeignKeyField(Product, null=True, backref="+")  # The alias that first sold it.
    listed_as_id: int | None
    unconfirmed = BooleanField()  # Its product's source may not fit it. A person must say.


class Source(Numbered):
    """Where one part of a product is bought. The first part may also have a spare."""

    product = ForeignKeyField(Product)
    product_id: int
    part = TextField()
    spare = BooleanField()
    marketplace = TextField()
    goods_id = TextField()
    units = IntegerField()  # To buy for each one sold. With 0, nothing is bought.
    unit_price_cap = BigIntegerField(null=True)
    shipping = BigIntegerField(null=True)
    extra_shipping = TextField(null=True)  # As `surcharges` writes it.
    options = TextField()  # JSON: the supplier's wording for each sold colour and size.
    overrides = TextField()  # JSON: by variant id, the terms in which that variant differs.
