"""The peewee models say what the migrations made."""

import importlib

import pytest
from peewee import BigAutoField, CompositeKey, ForeignKeyField, Model, TextField

from models import migrations
from models.database import Table, db
from tests.support.shop import ROOT

# The search index has another shape on each engine, and the migration history is peewee's own.
WITHOUT_A_MODEL = ("task_search", migrations.HISTORY)
# What each engine calls the types that the migrations declare.
TYPES = {
    "BIGAUTO": {"integer", "bigint"},
    "BIGINT": {"bigint"},
    "INT": {"integer"},
    "BOOL": {"boolean"},
    "TEXT": {"text"},
    "BLOB": {"bytea"},
}


def concrete(model):
    """A model that others are made from has no table of its own."""
    return [leaf for each in model.__subclasses__() for leaf in concrete(each)] or [model]


def every_model():
    for path in ROOT.glob("models/*/tables.py"):
        importlib.import_module(f"models.{path.parent.name}.tables")
    found = concrete(Table)
    return sorted(found, key=lambda model: model._meta.table_name)


def differences(model):
    table, fields = model._meta.table_name, model._meta.columns
    columns = {column.name: column for column in db.get_columns(table)}
    for name in sorted(fields.keys() ^ columns.keys()):
        yield f"{table}.{name} is only in the {'model' if name in fields else 'database'}"
    for name in sorted(fields.keys() & columns.keys()):
        field, column = fields[name], columns[name]
        if column.data_type.lower() not in TYPES[field.field_type]:
            yield f"{table}.{name} is {column.data_type}, not {field.field_type}"
        if field.null != (column.null and not column.primary_key):
            yield f"{table}.{name} differs in whether it may be null"
    if key_of(model) != set(db.get_primary_keys(table)):
        yield f"{table} has another primary key"
    for column, parent in sorted(references_of(model) ^ references_in_database(table)):
        yield f"{table}.{column} refers to {parent} on one side only"


def key_of(model):
    key = model._meta.primary_key
    names = key.field_names if isinstance(key, CompositeKey) else [key.name]
    return {model._meta.fields[name].column_name for name in names}


def references_of(model):
    return {
        (field.column_name, field.rel_model._meta.table_name)
        for field in model._meta.sorted_fields
        if isinstance(field, ForeignKeyField)
    }


def references_in_database(table):
    """Those of one column. peewee has no field for a reference that is made of several."""
    keys = db.get_foreign_keys(table)
    return {
        (key.column, key.dest_table)
        for key in keys
        if all(k.dest_column == key.dest_column for k in keys if k.dest_table == key.dest_table)
    }


def test_each_table_has_one_model(shop):
    tables = [table for table in db.get_tables() if not table.startswith(WITHOUT_A_MODEL)]
    assert [model._meta.table_name for model in every_model()] == sorted(tables)


def test_the_models_have_the_columns_types_and_keys_of_their_tables(shop):
    found = [line for model in every_model() for line in differences(model)]
    # The model of orders imports that of tasks, so an alert cannot name it in turn.
    assert found == ["alert.order_id refers to purchase_order on one side only"]


@pytest.mark.parametrize(
    ("columns", "difference"),
    [
        ("slug TEXT NOT NULL, more TEXT", "more is only in the database"),
        ("slug BIGINT NOT NULL", "not TEXT"),
        ("slug TEXT", "may be null"),
        ("slug TEXT NOT NULL REFERENCES project (slug)", "refers to project"),
    ],
)
def test_a_difference_is_noticed(shop, columns, difference):
    class Sample(Model):
        id = BigAutoField()
        slug = TextField()

    db.execute_sql(f"CREATE TABLE sample (id BIGINT PRIMARY KEY, {columns})")
    [found] = differences(Sample)
    assert difference in found
