"""The tables of products. Their constraints and indexes are in the migrations."""

from peewee import BigIntegerField, BooleanField, ForeignKeyField, IntegerField, TextField

from models.access.tables import Project
from models.database import Numbered


class Product(Numbered):
    """What the shop sells. Its version covers its variants and sources too."""

    project = ForeignKeyField(Project)
    project_id: int
    version = IntegerField()
    title = TextField()
    title_key = TextField()
    listing = TextField()  # Its id on the sales platform.
    search_text = TextField()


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


class Source(Numbered):
    """Where a product is bought. It has one source in use, and may have a spare."""

    product = ForeignKeyField(Product)
    product_id: int
    spare = BooleanField()
    marketplace = TextField()
    goods_id = TextField()
    units = IntegerField()  # To buy for each one sold.
    unit_price_cap = BigIntegerField(null=True)
    shipping = BigIntegerField(null=True)
    options = TextField()  # JSON: the supplier's wording for each sold colour and size.
    overrides = TextField()  # JSON: by variant id, the terms in which that variant differs.
