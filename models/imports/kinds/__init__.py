"""The kinds of file. Each is a module here, with a `KIND`."""

from importlib import import_module

from models.errors import Invalid
from models.imports.kind import Kind

NAMES = ("sales", "purchases", "products", "orders")
# A file of which nothing is said is taken for one of these.
TO_BUY = ("sales", "purchases")


def possible(name: str) -> tuple[str, ...]:
    return (name,) if name else TO_BUY


def get(name: str) -> Kind:
    if name not in NAMES:
        raise Invalid("no_such_meaning", name=name, meanings=", ".join(NAMES))
    kind: Kind = import_module(f"{__name__}.{name}").KIND
    return kind
