"""Canceled lines that never were sales here. An older file may still have them as to be bought."""

from collections.abc import Collection, Iterable

from models import database
from models.access.writing import Write
from models.imports import likeness
from models.imports.offers import Offer
from models.tasks import wordings
from models.tasks.tables import CanceledLine


def among(project_id: int, offers: Iterable[Offer]) -> set[Offer]:
    if not CanceledLine.select().where(CanceledLine.project == project_id).exists():
        return set()
    keys = {offer: _key(offer) for offer in offers if offer.wording.reference}
    sql = "SELECT key FROM canceled_line WHERE project_id = ? AND key IN ({})"
    known = {key for (key,) in database.rows_among(sql, set(keys.values()), project_id)}
    return {offer for offer, key in keys.items() if key in known}


def remember(tx: Write, offers: Collection[Offer]) -> None:
    rows = [(tx.project_id, _key(offer)) for offer in offers if offer.wording.reference]
    database.insert_many("canceled_line", ("project_id", "key"), rows, or_skip=True)


def _key(offer: Offer) -> int:
    return wordings.key_of(repr(likeness.line_of(offer.wording)))
