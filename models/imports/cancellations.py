"""Canceled lines that never were sales here. An older file may still have them as to be bought."""

from collections.abc import Collection, Iterable

from models import database
from models.access.writing import Write
from models.chunks import chunked
from models.imports import likeness
from models.imports.offers import Offer
from models.tasks import wordings
from models.tasks.tables import CanceledLine


def among(project_id: int, offers: Iterable[Offer]) -> set[Offer]:
    ours = CanceledLine.select(CanceledLine.key).where(CanceledLine.project == project_id)
    if not ours.exists():
        return set()
    keys = {offer: _key(offer) for offer in offers if offer.wording.reference}
    known: set[int] = set()
    for some in chunked(set(keys.values()), 1000):
        known.update(ours.where(CanceledLine.key.in_(some)).scalars())
    return {offer for offer, key in keys.items() if key in known}


def remember(tx: Write, offers: Collection[Offer]) -> None:
    rows = [(tx.project_id, _key(offer)) for offer in offers if offer.wording.reference]
    database.insert_many("canceled_line", ("project_id", "key"), rows, or_skip=True)


def _key(offer: Offer) -> int:
    return wordings.key_of(repr(likeness.line_of(offer.wording)))
