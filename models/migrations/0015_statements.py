"""Sales and orders keep what was said of them, and alerts replace holds, warnings and doubts."""

import json
from collections import defaultdict
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from models import database
from models.engines import Engine
from models.migrations import run_script, show_progress
from models.tasks import wordings

FIGURES = (
    *("sales", "amount", "customer_refunded", "fee", "cost", "refunded"),
    *("unpriced", "unpriced_cost", "unordered", "expected", "unpaid"),
)
TABLES = """
CREATE TABLE new_sale (
    id {row_id},
    project_id BIGINT NOT NULL REFERENCES project,
    created_at BIGINT NOT NULL,
    wish TEXT NOT NULL,
    amount BIGINT CHECK (amount BETWEEN 0 AND 9999999999),
    line TEXT NOT NULL,
    ship_to TEXT,
    canceled BOOLEAN NOT NULL,
    counts BOOLEAN NOT NULL,
    customer_refunded BIGINT NOT NULL DEFAULT 0,
    fee BIGINT NOT NULL DEFAULT 0,
    sold_at BIGINT,
    store INTEGER NOT NULL DEFAULT 1,
    variant_id BIGINT REFERENCES variant,
    same_as_id BIGINT,
    listed_in BIGINT,
    is_whole_order BOOLEAN NOT NULL DEFAULT FALSE,
    came_unreferenced BOOLEAN NOT NULL,
    reference TEXT NOT NULL,
    sku TEXT NOT NULL,
    title TEXT NOT NULL,
    sold_variant TEXT NOT NULL,
    quantity INTEGER CHECK (quantity BETWEEN 1 AND 1000000),
    again TEXT NOT NULL DEFAULT '',
    corrected TEXT NOT NULL,
    typed TEXT NOT NULL,
    statement TEXT NOT NULL,
    wordings TEXT NOT NULL
    %(same_as)s
);
CREATE TABLE store (
    project_id BIGINT NOT NULL REFERENCES project,
    number INTEGER NOT NULL,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    hours_to_ship INTEGER NOT NULL,
    fee TEXT NOT NULL,
    currency TEXT NOT NULL,
    rate TEXT NOT NULL,
    PRIMARY KEY (project_id, number)
) {keyed};
CREATE TABLE alert (
    id {row_id},
    project_id BIGINT NOT NULL REFERENCES project,
    code TEXT NOT NULL,
    sale_id BIGINT NOT NULL REFERENCES sale,
    facts TEXT NOT NULL,
    task_row BIGINT REFERENCES task,
    order_id BIGINT REFERENCES purchase_order,
    other_id BIGINT REFERENCES sale,
    state TEXT NOT NULL CHECK (state IN ('OPEN', 'ASLEEP', 'ANSWERED', 'OVER')),
    answer TEXT NOT NULL DEFAULT '',
    answered_by TEXT NOT NULL DEFAULT '',
    answered_at BIGINT,
    created_at BIGINT NOT NULL
);
CREATE INDEX alert_open ON alert (project_id, id) WHERE state = 'OPEN';
CREATE INDEX alert_by_sale ON alert (sale_id);
CREATE INDEX alert_by_other ON alert (other_id) WHERE other_id IS NOT NULL;
CREATE INDEX alert_by_order ON alert (order_id) WHERE order_id IS NOT NULL;

ALTER TABLE task ADD COLUMN round INTEGER NOT NULL DEFAULT 0;
ALTER TABLE task ADD COLUMN part TEXT NOT NULL DEFAULT '';
ALTER TABLE task ADD COLUMN wish TEXT NOT NULL DEFAULT '';
ALTER TABLE task ADD COLUMN sku TEXT NOT NULL DEFAULT '';
ALTER TABLE task ADD COLUMN store INTEGER NOT NULL DEFAULT 1;
ALTER TABLE task ADD COLUMN ship_by BIGINT;
ALTER TABLE purchase_order ADD COLUMN statement TEXT NOT NULL DEFAULT '{{}}';
ALTER TABLE purchase_order ADD COLUMN marketplace TEXT NOT NULL DEFAULT 'pinduoduo';
UPDATE purchase_order SET marketplace = (SELECT marketplace FROM task WHERE id = task_row)
    WHERE task_row IN (SELECT id FROM task WHERE marketplace <> 'pinduoduo');
"""
# Every draft starts as blocked, and the server works out which are as it starts. Each refund is
# in its task's history too.
REST = """
UPDATE task SET reason = '', reason_text = '' WHERE held AND status = 'DRAFT';
UPDATE task SET blocked = TRUE WHERE status = 'DRAFT';
DROP INDEX task_held;
DROP INDEX task_warned;
DROP INDEX one_live_task;
DROP INDEX order_in_doubt;
ALTER TABLE task DROP COLUMN held;
ALTER TABLE task DROP COLUMN warnings;
ALTER TABLE purchase_order DROP COLUMN doubt;
ALTER TABLE purchase_order DROP COLUMN other_total;
CREATE UNIQUE INDEX one_live_task ON task (sale_id, round, part)
    WHERE status NOT IN ('CANCELED', 'FAILED') AND NOT twin_allowed;
DROP TABLE refund;

CREATE TABLE new_earning (
    sale_id BIGINT NOT NULL PRIMARY KEY REFERENCES sale,
    project_id BIGINT NOT NULL REFERENCES project,
    day INTEGER NOT NULL,
    product_id BIGINT NOT NULL,
    %(figures)s
) {keyed};
INSERT INTO new_earning
    SELECT id, project_id, day, product_id, stands, earns * amount, 0, 0, (1 - unpriced) * cost,
        (1 - unpriced) * refunded, unpriced, unpriced * (cost - refunded),
        stands - unpriced - earns, (stands - unpriced - earns) * (amount - coalesce(caps, 0)),
        stands - unpriced - earns * (1 - is_unpaid)
    FROM (SELECT *, CASE WHEN caps IS NULL THEN stands - unpriced ELSE 0 END AS earns FROM (
        SELECT s.id, s.project_id, e.day, coalesce(s.amount, 0) AS amount,
            coalesce((SELECT product_id FROM variant WHERE id = s.variant_id), 0) AS product_id,
            CASE WHEN counts THEN 1 ELSE 0 END AS stands,
            CASE WHEN counts AND s.amount IS NULL THEN 1 ELSE 0 END AS unpriced,
            (SELECT coalesce(sum(total_price), 0) FROM task JOIN purchase_order o
                ON o.task_row = task.id WHERE sale_id = s.id AND o.status <> 'LAPSED') AS cost,
            e.refunded,
            CASE WHEN EXISTS (SELECT 1 FROM task WHERE sale_id = s.id AND status = 'ORDERED')
                THEN 1 ELSE 0 END AS is_unpaid,
            (SELECT sum(coalesce(total_price_cap, s.amount, 0)) FROM task WHERE sale_id = s.id
                AND status NOT IN ('ORDERED', 'PAID', 'CANCELED')
                AND NOT EXISTS (SELECT 1 FROM task other WHERE other.sale_id = s.id
                    AND (other.status IN ('ORDERED', 'PAID')
                        OR (other.id > task.id AND other.status <> 'CANCELED')))) AS caps
        FROM new_sale s JOIN earning e ON e.sale_id = s.id LIMIT 4611686018427387904) AS each_sale
    ) AS sold;
DROP TABLE earning;
DROP TABLE earning_total;
ALTER TABLE new_earning RENAME TO earning;
CREATE TABLE earning_total (
    project_id BIGINT NOT NULL REFERENCES project,
    by_product BOOLEAN NOT NULL,
    days INTEGER NOT NULL,
    first_day INTEGER NOT NULL,
    product_id BIGINT NOT NULL,
    %(figures)s,
    PRIMARY KEY (project_id, by_product, days, first_day, product_id)
) {keyed};
INSERT INTO earning_total
    SELECT project_id, FALSE, 1, day, 0, %(sums)s FROM earning GROUP BY project_id, day;
INSERT INTO earning_total
    SELECT project_id, TRUE, span.days, day / span.days * span.days, product_id, %(sums)s
    FROM earning CROSS JOIN (SELECT 1 AS days UNION ALL SELECT 32) AS span
    GROUP BY project_id, span.days, day / span.days * span.days, product_id;

DROP TABLE order_total;
CREATE TABLE order_total (
    project_id BIGINT NOT NULL REFERENCES project,
    buyer TEXT NOT NULL,
    marketplace TEXT NOT NULL,
    orders BIGINT NOT NULL,
    unpaid BIGINT NOT NULL,
    unpaid_price BIGINT NOT NULL,
    to_ship BIGINT NOT NULL,
    PRIMARY KEY (project_id, buyer, marketplace)
) {keyed};
INSERT INTO order_total SELECT project_id, buyer, marketplace, count(*),
        sum(CASE WHEN status = 'UNPAID' THEN 1 ELSE 0 END),
        sum(CASE WHEN status = 'UNPAID' THEN total_price ELSE 0 END),
        sum(CASE WHEN to_ship THEN 1 ELSE 0 END)
    FROM purchase_order WHERE merged_into_id IS NULL GROUP BY project_id, buyer, marketplace;

DROP TABLE sale %(cascade)s;
ALTER TABLE new_sale RENAME TO sale;
CREATE INDEX sale_unreferenced ON sale (project_id, listed_in) WHERE came_unreferenced;
CREATE INDEX sale_to_erase ON sale (project_id, created_at) WHERE ship_to <> '';
CREATE INDEX sale_by_same ON sale (same_as_id) WHERE same_as_id IS NOT NULL;
"""
REFERRING = (
    *(("task", "sale_id"), ("sale_key", "sale_id"), ("earning", "sale_id")),
    *(("alert", "sale_id"), ("alert", "other_id"), ("sale", "same_as_id")),
)
SALE = (
    *("id", "project_id", "created_at", "variant_id", "listed_in", "canceled", "amount", "line"),
    *("reference", "sku", "title", "sold_variant", "quantity", "wordings"),
)
ADDED = ("wish", "ship_to", "counts", "same_as_id", "came_unreferenced")
AS_JSON = ("corrected", "typed", "statement")
TASK = (
    *("id", "sale_id", "task_id", "status", "created_at", "held", "warnings", "reason"),
    *("reason_text", "title", "marketplace", "goods_id", "goods_url", "color", "size"),
    *("quantity", "total_price_cap", "reference", "ship_to", "note"),
)
ALERT = ("project_id", "created_at", "sale_id", "code", "facts", "task_row", "order_id", "state")
IN_TIME, ABANDONED = ("DRAFT", "PENDING", "CLAIMED"), ("CANCELED", "FAILED")
UNBOUGHT = (*IN_TIME, "CANCELED")
CHANGES = {"new_address": "ship_to", "new_quantity": "quantity", "new_variant": "sold_variant"}
ERASED, HOUR, AT_ONCE = "\u2400", 3_600_000, 10_000

Row = SimpleNamespace
to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def up(_migrator: object, db: Engine) -> None:
    # PostgreSQL would check the reference at once. SQLite cannot add it later.
    same_as = "" if db.shared else ", FOREIGN KEY (same_as_id) REFERENCES sale"
    run_script(db, TABLES % {"same_as": same_as})
    now = database.value("SELECT at FROM audit_event ORDER BY id DESC LIMIT 1") or 0
    last, terms = database.value("SELECT max(id) FROM sale") or 0, _terms()
    aliases = defaultdict(list)
    for alias in _rows((*SALE, "doubt_id"), "sale WHERE is_alias AND wordings <> '[]' ORDER BY id"):
        aliases[alias.doubt_id].append(alias)
    for first in range(1, last + 1, AT_ONCE):
        _move_sales(first, first + AT_ONCE - 1, terms, aliases, now)
        show_progress(min(first + AT_ONCE - 1, last), last)
    database.insert_many("alert", ALERT, [*_doubts_of_orders(), *_repeated_orders()])
    words = {"figures": ", ".join(f"{name} BIGINT NOT NULL" for name in FIGURES)}
    words["sums"] = ", ".join(f"sum({name})" for name in FIGURES)
    run_script(db, REST % (words | {"cascade": "CASCADE" * db.shared}))
    if db.shared:
        for table, column in REFERRING:
            run_script(db, f"ALTER TABLE {table} ADD FOREIGN KEY ({column}) REFERENCES sale")
        for column in ("ship_to", "corrected", "statement"):  # Statistics quote values.
            run_script(db, f"ALTER TABLE sale ALTER {column} SET STATISTICS 0")


def _rows(columns: tuple[str, ...], rest: str, *params: Any) -> list[Row]:
    found = database.rows(f"SELECT {', '.join(columns)} FROM {rest}", *params)
    names = [column.rpartition(" ")[2].rpartition(".")[2] for column in columns]
    return [Row(**dict(zip(names, row, strict=True))) for row in found]


def _terms() -> dict[int, dict[str, Any]]:
    """By variant."""
    shared = ("marketplace", "goods_id", "units", "unit_price_cap", "shipping")
    found = {}
    for row in _rows(
        ("v.id", "color", "size", "options", "overrides", *shared),
        "variant v JOIN source s ON s.product_id = v.product_id WHERE NOT spare",
    ):
        options, own = json.loads(row.options), json.loads(row.overrides).get(str(row.id), {})
        worded = {
            name: options.get(f"{name}:{wordings.option(getattr(row, name))}", "")
            for name in ("color", "size")
        }
        found[row.id] = {name: getattr(row, name) for name in shared} | worded | own
    return found


def _move_sales(
    first: int, last: int, terms: dict[int, dict[str, Any]], aliases: dict[int, list[Row]], now: int
) -> None:
    its_tasks = defaultdict(list)
    for task in _rows(TASK, "task WHERE sale_id BETWEEN ? AND ? ORDER BY id", first, last):
        its_tasks[task.sale_id].append(task)
    sales, tasks, alerts = [], [], []
    for sale in _rows(
        (*SALE, "doubt_id", "is_alias"), "sale WHERE id BETWEEN ? AND ?", first, last
    ):
        sku = sale.sku  # Its tasks keep the one that they are indexed by.
        tries, listed = its_tasks[sale.id], _last_words(sale, aliases.get(sale.id, []))
        task = ([each for each in tries if each.status not in ABANDONED] or tries)[-1]
        said, corrected = _statement(sale, task, listed)
        wished = said | corrected
        variant = (wordings.option(said.get(name, "")) for name in ("color", "size"))
        wish = "\t".join([str(sale.variant_id or ""), *variant, str(said.get("quantity", ""))])
        typed = _typed(sale, task, said, listed, terms.get(sale.variant_id, {}))
        record: dict[str, Any] = {"said": said}
        if len(listed) > 1:  # So that a file from before the upgrade looks older.
            record["ages"] = {" ".join(said): [now, now, 0]}
        is_wanted = not (sale.canceled or sale.is_alias or said.get("is_shipped"))
        counts = is_wanted and not sale.doubt_id and any(t.status != "CANCELED" for t in tries)
        ship_to = "" if wished.get("ship_to", "").startswith(ERASED) else wished.get("ship_to", "")
        needs_address = ship_to or said.get("of_shop") or wished.get("ship_to")
        sale.canceled, sale.title = bool(sale.canceled), wished.get("title", "")
        sale.reference, sale.quantity = wished.get("reference", ""), said.get("quantity")
        sales.append(
            (
                *(getattr(sale, name) for name in SALE),
                *(wish * is_wanted, ship_to if needs_address else None, counts),
                sale.doubt_id if sale.is_alias else None,
                not (all(each.reference for each in listed) if listed else task.reference),
                *(to_json(each) if each else "" for each in (corrected, typed, record)),
            )
        )
        ship_by = sale.created_at + 48 * HOUR if said.get("of_shop") else None
        tasks += [(wish, sku, ship_by, each.id) for each in tries]
        for code, facts, row, state in _alerts(sale, tries, task, is_wanted, now):
            alerts.append((sale.project_id, now, sale.id, code, to_json(facts), row, None, state))
    database.insert_many("new_sale", (*SALE, *ADDED, *AS_JSON), sales)
    database.execute_many("UPDATE task SET wish = ?, sku = ?, ship_by = ? WHERE id = ?", tasks)
    database.insert_many("alert", ALERT, alerts)


def _last_words(sale: Row, aliases: list[Row]) -> list[wordings.Wording]:
    """Every row that has been this sale, the latest last. `sale` takes on that row's words."""
    listed = wordings.load(sale.wordings)
    if listed and aliases:
        theirs = [each for alias in aliases for each in wordings.load(alias.wordings)]
        # Stored first, so that an alias's row goes on finding the alias.
        sale.wordings = wordings.dump([*(each for each in theirs if each not in listed), *listed])
        for name in ("title", "sku", "sold_variant"):
            setattr(sale, name, getattr(aliases[-1], name) or getattr(sale, name))
        listed += theirs
    # A line that changed to another SKU used to keep its first one.
    if listed and (sku := listed[-1].sku) and sku != wordings.plain(sale.sku):
        known = database.value("SELECT sku FROM variant WHERE id = ?", sale.variant_id) or ""
        sale.sku = known if wordings.plain(known) == sku else sku
    return listed


def _statement(
    sale: Row, task: Row, listed: list[wordings.Wording]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """What a list is known to have said, and what then must have been a person's word."""
    said: dict[str, Any] = {"status": "buy", "is_shipped": task.reason == "not_needed"}
    corrected: dict[str, Any] = {"status": "cancel"} if sale.canceled else {}
    said |= {name: getattr(sale, name) for name in ("line", "sku", "sold_variant", "amount")}
    if not listed:
        said |= {name: getattr(task, name) for name in TASK[TASK.index("title") :]}
        return _without_blanks(said), corrected
    row = listed[-1]
    said |= {"reference": task.reference, "title": sale.title or task.title, "listing": row.listing}
    said["quantity"] = sale.quantity
    is_sold = sale.sold_variant or sale.line or sale.amount or row.listing or row.address
    said["of_shop"] = bool(sale.variant_id and is_sold)
    said["goods_id" if row.goods.isdigit() else "goods_url"] = row.goods
    said["marketplace"] = task.marketplace * (
        row.goods in (task.goods_id or None, task.goods_url or None)
    )
    for name in () if sale.sold_variant else ("color", "size"):
        ours = getattr(task, name)
        said[name] = ours if wordings.option(ours) == getattr(row, name) else getattr(row, name)
    addresses = [each.address for each in listed if each.has_address]
    digest, is_finished = wordings.address_digest(task.ship_to), task.status in ("PAID", *ABANDONED)
    if digest and digest == (addresses or [row.address])[-1]:
        said["ship_to"] = task.ship_to
    else:
        said["ship_to"] = ERASED + addresses[-1] if addresses else ""
        if (task.status in UNBOUGHT and addresses) or digest not in ("", *addresses):
            corrected["ship_to"] = task.ship_to
    said["note"] = ERASED * bool(is_finished and row.address and not task.ship_to)
    corrected |= _without_blanks({"note": task.note})
    corrected |= {"title": task.title} if task.title != said["title"] else {}
    return _without_blanks(said), corrected


def _without_blanks(values: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value for name, value in values.items() if value or (name, value) == ("amount", 0)
    }


def _typed(
    sale: Row,
    task: Row,
    said: dict[str, Any],
    listed: list[wordings.Wording],
    terms: dict[str, Any],
) -> dict[str, Any]:
    """Whatever neither the list nor the source accounts for, with what it rests on."""
    typed: dict[str, list[Any]] = {}
    ours, named = task.goods_id or task.goods_url, said.get("goods_id") or said.get("goods_url")
    is_sourced = (task.marketplace, ours) == (terms.get("marketplace"), terms.get("goods_id"))
    if task.status not in IN_TIME:
        # It no longer followed its sale or its source, so what differs may only be out of date.
        is_changed = len({(each.rough_variant, each.quantity) for each in listed}) > 1
        if (is_changed and task.status != "CANCELED") or (terms and not is_sourced):
            return {}
    if ours and (ours != named if named else not is_sourced):
        goods = [task.marketplace, task.goods_id, task.goods_url]
        typed["goods"] = [goods, [sale.variant_id, named or ""]]
    terms = terms if is_sourced else {}
    for name in ("color", "size"):
        if (value := getattr(task, name)) and value != (said.get(name) or terms.get(name)):
            typed[name] = [value, [sale.variant_id, wordings.option(said.get(name, ""))]]
    if task.quantity and task.quantity != said.get("quantity", 0) * terms.get("units", 1):
        typed["quantity"] = [task.quantity, [sale.variant_id, said.get("quantity")]]
    cap = (task.quantity or 0) * (terms.get("unit_price_cap") or 0) + (terms.get("shipping") or 0)
    is_own = task.total_price_cap != said.get("total_price_cap", cap)
    if task.total_price_cap and is_own and (task.status in IN_TIME or not terms):
        typed["total_price_cap"] = [task.total_price_cap, [task.goods_id, task.quantity, None]]
    return {"": typed} if typed else {}


def _alerts(
    sale: Row, tries: list[Row], last: Row, is_wanted: bool, now: int
) -> Iterator[tuple[str, dict[str, Any], int | None, str]]:
    bought = [task for task in tries if task.status not in (*IN_TIME, *ABANDONED)]
    state = "OPEN" if is_wanted and last.status not in ABANDONED else "ASLEEP"
    twins = [task for task in tries if task.status in IN_TIME and bought]
    for task in twins:  # An admin has lifted the hold of one that has none.
        facts = {"twin": bought[0].task_id}
        yield "twin_ordered", facts, task.id, "OPEN" if task.held else "ANSWERED"
    held = next((t for t in tries if t.held and (t is last or t.status == "DRAFT")), None)
    if held and not sale.is_alias:
        if sale.doubt_id:
            yield "maybe_same", {"earlier": sale.doubt_id}, None, state
        elif held.reason == "variant_changed":
            yield "sale_changed", {"fields": ["sold_variant"]}, None, state
        elif held.reason == "maybe_canceled":
            yield "maybe_canceled", {}, None, state
        elif held not in twins:
            why = {"doubt_export": "exported", "twin_ordered": "twin"}.get(held.reason, "restored")
            yield "maybe_bought", {"why": why}, None, state
    warnings = {warning for task in bought for warning in task.warnings.split()}
    if "sale_changed" in warnings:
        names = [name for warning, name in CHANGES.items() if warning in warnings]
        yield "sale_changed", {"fields": names}, None, state
    for task in bought if sale.canceled else ():
        is_open = "customer_canceled" in task.warnings or task.status == "ORDERED"
        yield "canceled_after_order", {}, task.id, "OPEN" if is_open else "ANSWERED"
    if last.status == "FAILED" and not sale.canceled:
        # An older sale has been dealt with by other means.
        yield "unbought", {}, last.id, "OPEN" if now - last.created_at < 168 * HOUR else "ANSWERED"


ORDER = (
    *("o.id", "o.project_id", "o.created_at", "o.status", "task_row", "sale_id", "task_id"),
    *("order_number", "total_price", "o.total_price_cap", "doubt", "other_total", "ship_to"),
)
ORDERS = "purchase_order o JOIN task ON task.id = o.task_row WHERE merged_into_id IS NULL AND"
STANDS = "o.status <> 'LAPSED' AND refunded < total_price"


def _of_order(order: Row, code: str, is_open: bool = True, **facts: Any) -> tuple[Any, ...]:
    head = (order.project_id, order.created_at, order.sale_id, code, to_json(facts))
    return *head, order.task_row, order.id, "OPEN" if is_open else "ANSWERED"


def _doubts_of_orders() -> Iterator[tuple[Any, ...]]:
    for order in _rows(ORDER, f"{ORDERS} (doubt NOT IN ('', 'over_cap') OR other_total > 0)"):
        if order.doubt not in ("", "over_cap"):
            yield _of_order(order, order.doubt)
        if order.other_total:
            yield _of_order(order, "other_total", total=order.other_total)
    for order in _rows(ORDER, f"{ORDERS} {STANDS} AND total_price > o.total_price_cap"):
        is_open = order.status == "UNPAID" or order.doubt == "over_cap"
        yield _of_order(order, "over_cap", is_open, total=order.total_price)


def _repeated_orders() -> Iterator[tuple[Any, ...]]:
    """Whoever has paid one of these saw its flag."""
    for column in ("order_number", "sale_id"):
        repeated = f"SELECT {column} FROM {ORDERS} {STANDS} GROUP BY {column} HAVING count(*) > 1"
        firsts: dict[tuple[int, Any], Row] = {}
        for order in _rows(ORDER, f"{ORDERS} {STANDS} AND {column} IN ({repeated}) ORDER BY o.id"):
            first = firsts.setdefault((order.project_id, getattr(order, column)), order)
            if column == "sale_id" and first is not order:
                yield _of_order(order, "another_order", order.status == "UNPAID", earlier=first.id)
            elif first.ship_to != order.ship_to:
                is_open = order.status == "UNPAID"
                yield _of_order(order, "repeated_number", is_open, twin=first.task_id)
