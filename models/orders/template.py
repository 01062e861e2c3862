"""How a store's platform wants its shipments file: the headings, their order, carriers' names."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple

from models import text
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.errors import Conflict, Invalid, Problem
from models.orders import carriers
from models.orders.tables import ShipmentsTemplate
from models.sheets import output
from models.text import to_json

FORMATS = ("xlsx", "csv", "txt")


class Shipment(NamedTuple):
    reference: str
    line: str
    carrier: str
    tracking_number: str
    quantity: str = ""  # As sold.
    shipped_on: str = ""  # The day on which the parcel was recorded.


MEANINGS = (*Shipment._fields, "carrier_or_other")
_PLAIN = Shipment._fields[:4]
_PLAIN_IN_CHINESE = ("订单号", "子订单号", "快递公司", "快递单号")
# Amazon has codes for these, and takes any other carrier by its name.
_CODED_CARRIERS = ("UPS", "USPS", "FedEx", "DHL")


@dataclass(frozen=True)
class Template:
    """Without one of the shop's own, this is the plain file."""

    name: str = ""
    version: int = 0
    top: Sequence[Sequence[str]] = (_PLAIN,)  # The headings, and any rows above them.
    meanings: Sequence[str] = _PLAIN  # Of each column. A blank one stays empty.
    format: str = FORMATS[0]
    sheet: str = "buygate"
    delimiter: str = ","
    encoding: str = "utf-8"
    has_mark: bool = True  # In UTF-8, it starts with a byte order mark.
    carriers: Sequence[str] = ()  # The names that the platform's file listed.
    renamed: Mapping[str, str] = field(default_factory=dict)  # The names that a person has given.

    @property
    def is_usable(self) -> bool:
        names_the_sale = "reference" in self.meanings or "line" in self.meanings
        return names_the_sale and "tracking_number" in self.meanings

    def require_usable(self) -> None:
        if not self.is_usable:
            raise Conflict("template_incomplete")

    def carrier(self, ours: str) -> str:
        return self.renamed.get(ours) or carriers.among(ours, self.carriers) or ours

    def lacks(self, ours: str) -> bool:
        """The platform has listed its carriers, and nothing says which of them this is."""
        known = ours in self.renamed or self.carrier(ours) in self.carriers
        return len(self.carriers) > 1 and not known

    def identity(self, shipment: Shipment) -> tuple[str, str, str]:
        """What tells one of its rows from another."""
        line = shipment.line if "line" in self.meanings else ""
        return shipment.reference, line, shipment.tracking_number

    def in_chinese(self) -> "Template":
        """Only the plain file has headings of our own."""
        return self if self.name else replace(self, top=(_PLAIN_IN_CHINESE,))

    def fill(self, shipments: Iterable[Shipment], format_: str) -> Iterator[bytes]:
        first, *others = self.top
        rows = [*others, *map(self._row, shipments)]
        if format_ == "xlsx":
            yield from output.as_xlsx(first, rows, self.sheet)
            return
        lines = b"".join(output.as_csv(first, rows, self.delimiter)).decode()
        is_marked = self.has_mark and self.encoding == "utf-8"
        try:
            yield lines.encode("utf-8-sig" if is_marked else self.encoding)
        except UnicodeEncodeError:  # A carrier's Chinese name, in a template from Western Windows.
            yield lines.encode("utf-8-sig")

    def _row(self, shipment: Shipment) -> list[str]:
        values = shipment._asdict() | {"carrier": self.carrier(shipment.carrier)}
        code = carriers.usual_name(shipment.carrier)
        values["carrier_or_other"] = code if code in _CODED_CARRIERS else "Other"
        if "reference" not in self.meanings:  # An order's only line has the order's number.
            values["line"] = shipment.line or shipment.reference
        return [values.get(meaning, "") for meaning in self.meanings]


def of(project_id: int, store: int) -> Template:
    stored = ShipmentsTemplate.get_or_none(project=project_id, store=store)
    if stored is None:
        return Template()
    return Template(stored.name, stored.version, **json.loads(stored.layout))


def give(actor: Actor, key: str, store: int, given: Template) -> None:
    """Replace the template. `Template()` goes back to the plain file."""

    def change(tx: Write) -> None:
        former = of(tx.project_id, store)
        renamed = former.renamed if given.name else {}
        _save(tx, store, replace(given, version=former.version, renamed=renamed))

    write_once(actor, Role.CLERK, Replay("template.give", key, (store, asdict(given))), change)


def adjust(
    actor: Actor,
    key: str,
    store: int,
    version: int,
    meanings: Sequence[str],
    names: Mapping[str, str],
) -> None:
    """Say what each column holds, and what the platform calls each of our carriers."""
    names = {text.line(ours, 200): text.line(theirs, 200) for ours, theirs in names.items()}

    def change(tx: Write) -> None:
        former = of(tx.project_id, store)
        if (former.version, len(former.meanings)) != (version, len(meanings)):
            raise Conflict("changed_meanwhile")
        if not set(meanings) <= {"", *MEANINGS}:
            raise Invalid("invalid_fields", [Problem("unknown_choice")])
        found = replace(former, meanings=meanings, renamed={})
        found.require_usable()
        renamed = {**former.renamed, **names}
        renamed = {ours: name for ours, name in renamed.items() if name != found.carrier(ours)}
        _save(tx, store, replace(found, renamed=renamed))

    write_once(
        actor, Role.CLERK, Replay("template.adjust", key, (store, version, meanings, names)), change
    )


def _save(tx: Write, store: int, template: Template) -> None:
    layout = asdict(template)
    columns = {"name": layout.pop("name"), "version": layout.pop("version") + 1}
    ShipmentsTemplate.delete().where(
        ShipmentsTemplate.project == tx.project_id, ShipmentsTemplate.store == store
    ).execute()
    ShipmentsTemplate.insert(
        project=tx.project_id, store=store, layout=to_json(layout), **columns
    ).execute()
    tx.audit("shipments.template_set", name=template.name)
