"""Which earlier sale each row is, or may be: the rules in their order."""

from collections.abc import Hashable, Sequence

from models import clock
from models.sales import likeness, running_lists, stored
from models.sales.pairing import Match, Pairing
from models.sales.rows import BUY, SaleRow, Statement
from models.tasks import tasks
from models.tasks.tasks import Task


def of(row: SaleRow, store: int) -> Match:
    """Without the values that were given, since the file may come again without them."""
    said = row.said
    blanks = {name: Statement._field_defaults[name] for name in row.given}
    wording = stored.wording(said._replace(**blanks) if blanks else said)
    as_given = stored.wording(said).own_keys() if blanks else []
    return Match(row, wording, wording.own_keys() + as_given, store)


def look_up(project_id: int, matches: Sequence[Match]) -> Pairing:
    """Only the sales under the rows' keys are read, so the size of the table costs nothing."""
    # Of two equal rows, the one that is still to be bought is the live sale.
    pairing = Pairing(sorted(matches, key=lambda match: match.row.said.status != BUY))
    _by_task_id(project_id, pairing)
    keys = {match.keys[0] for match in pairing.left if match.wording.reference}
    if any(not m.wording.reference for m in pairing.left) or running_lists.exist(project_id):
        keys.update(*(match.wording.keys_without_reference() for match in pairing.left))
    pairing.load(stored.under(project_id, keys))
    return pairing


def pair(project_id: int, matches: Sequence[Match], pairing: Pairing) -> None:
    pairing.by_last_words()
    free = pairing.free()
    for rule in likeness.KNOWN:
        pairing.by(rule, free)
    pairing.close_aliases()
    _find_repeats(matches, pairing)
    _give_whole_orders_their_first_item(pairing)
    for rule in likeness.SAME_ORDER:
        pairing.by(rule, free, sharing=True)
    if pairing.left:
        running_lists.load(project_id, matches, pairing)
        running_lists.pair(matches, pairing)


def _by_task_id(project_id: int, pairing: Pairing) -> None:
    ids = {match.row.exported.task_id for match in pairing.left if match.row.exported}
    found = {task.task_id: task for task in tasks.by_ids(project_id, ids)}
    pairing.load(task.sale_id for task in found.values())
    for match in pairing.left if found else ():
        task = found.get(match.row.exported.task_id) if match.row.exported else None
        if task and _is_export_of(match, task):
            match.task = found.pop(task.task_id)
            pairing.take(match, pairing.sales[task.sale_id])
    pairing.settle()


def _is_export_of(match: Match, task: Task) -> bool:
    """Another shop's export has task ids too, and so has one from before a restore."""
    row, its = match.wording, stored.wording_of(task)
    created_at = match.row.exported.created_at if match.row.exported else None
    if created_at is not None and abs(created_at - task.created_at) >= clock.MINUTE:
        return False
    signs = likeness.agree(row.reference, its.reference) + likeness.share_a_name(row, its)
    return bool(row.reference and row.reference == its.reference) or signs > (created_at is None)


def _find_repeats(matches: Sequence[Match], pairing: Pairing) -> None:
    first: dict[Hashable, Match] = {}
    for match in [*(each for each in matches if each.sale), *pairing.left]:
        if (row := match.wording).reference:
            line = (row.reference, row.line) if row.line else likeness.line_of(row)
            earlier = first.setdefault((match.store, line), match)
            if earlier is not match and not match.sale:
                match.repeats, match.is_sure = earlier, False
    pairing.settle()


def _give_whole_orders_their_first_item(pairing: Pairing) -> None:
    waiting = {
        sale.wordings[0].reference: sale
        for sale in pairing.sales.values()
        if sale.is_whole_order and sale.id not in pairing.taken
    }
    for match in pairing.left if waiting else ():
        if sale := waiting.pop(match.wording.reference, None):
            pairing.take(match, sale)
    pairing.settle()
