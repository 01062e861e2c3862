"""What must hold between tables. Each query finds what breaks it, as (project_id, name)."""

from models.database import db
from models.tasks import earnings
from models.tasks.fields import LOCKED
from models.tasks.states import TRANSITIONS

_TASKS = "SELECT task.project_id, task.task_id FROM task"
_AUTHORIZATIONS = "SELECT a.project_id, a.task_id FROM task_authorization a"
_KINDS = {"purchase": "task", "command": "command_task"}
_SAME_ID = "r.project_id = t.project_id AND r.task_id = t.task_id"

_ACTIONS = ", ".join(f"'{action}'" for action in TRANSITIONS)
_STATUSES_AFTER_ACTIONS = ", ".join(
    f"'{action} {status}'"
    for action, (sources, target) in TRANSITIONS.items()
    for status in ([target] if target else sources)
)
_LOCKED_DIFFER = " OR ".join(f"coalesce(a.{name} <> task.{name}, TRUE)" for name in LOCKED)
_EARNS_OTHERWISE = " OR ".join(
    f"e.{n} <> sold.{n}" for n in ("product_id", "store", *earnings.Figures._fields)
)


def _has(table: str, condition: str = "TRUE") -> str:
    return f"EXISTS (SELECT 1 FROM {table} it WHERE it.task_row = task.id AND {condition})"


_STOPPED = """EXISTS (SELECT 1 FROM alert WHERE state = 'OPEN' AND sale_id = task.sale_id
    AND coalesce(task_row, task.id) = task.id)"""
_HAS_TROUBLE = """EXISTS (SELECT 1 FROM trouble it WHERE it.project_id = task.project_id
    AND it.marketplace = task.marketplace AND it.goods_id = task.goods_id)"""
_FENCED = _has("task_authorization", "it.status = 'FENCED'")
_SUBMITTING = _has("attempt", "it.outcome IS NULL AND it.fenced_at IS NOT NULL")
_UNPAID = _has("purchase_order", "it.status = 'UNPAID'")
_PAID = _has("purchase_order", "it.status = 'PAID' AND it.refunded < it.total_price")

STATUS_COUNTS = """SELECT project_id, status, store, count(*) AS tasks
    FROM task GROUP BY project_id, status, store"""
ORDER_TOTALS = """SELECT project_id, buyer, marketplace, store, count(*) AS orders,
        sum(CASE WHEN status = 'UNPAID' THEN 1 ELSE 0 END) AS unpaid,
        sum(CASE WHEN status = 'UNPAID' THEN total_price ELSE 0 END) AS unpaid_price,
        sum(CASE WHEN to_ship THEN 1 ELSE 0 END) AS to_ship
    FROM purchase_order WHERE merged_into_id IS NULL
    GROUP BY project_id, buyer, marketplace, store"""
_ORDERS = "SELECT o.project_id, o.order_number FROM purchase_order o"


def queries() -> dict[str, str]:
    """Keyed by the code of the fault."""
    return {
        "status_counts_wrong": f"""
            SELECT project_id, status FROM (
                {STATUS_COUNTS} UNION ALL SELECT project_id, status, store, -tasks FROM status_count
            ) AS both_ways GROUP BY project_id, status, store HAVING sum(tasks) <> 0""",
        "order_totals_wrong": f"""
            SELECT project_id, buyer FROM ({ORDER_TOTALS} UNION ALL
                SELECT project_id, buyer, marketplace, store,
                    -orders, -unpaid, -unpaid_price, -to_ship FROM order_total
            ) AS both_ways GROUP BY project_id, buyer, marketplace, store HAVING sum(orders) <> 0
                OR sum(unpaid) <> 0 OR sum(unpaid_price) <> 0 OR sum(to_ship) <> 0""",
        "earnings_wrong": f"""
            SELECT sold.project_id,
                coalesce((SELECT min(task_id) FROM task WHERE sale_id = sold.sale_id), 'a sale')
            FROM ({earnings.fresh()}) AS sold LEFT JOIN earning e ON e.sale_id = sold.sale_id
            WHERE e.sale_id IS NULL OR abs(e.day - sold.day) > 1 OR {_EARNS_OTHERWISE}""",
        "earning_totals_wrong": f"""
            SELECT DISTINCT project_id, 'earning_total' FROM (
                {earnings.totals(sign="-")} UNION ALL SELECT * FROM earning_total
            ) AS both_ways GROUP BY project_id, by_product, days, first_day, product_id, store
            HAVING {" OR ".join(f"sum({name}) <> 0" for name in earnings.Figures._fields)}""",
        "history_incomplete": f"""{_TASKS} WHERE NOT EXISTS (
            SELECT 1 FROM task_change c WHERE c.task_row = task.id
            GROUP BY c.task_row HAVING count(*) = task.version AND max(c.version) = task.version
            )""",
        "history_disagrees": f"""{_TASKS}
            JOIN task_change c ON c.task_row = task.id AND c.version = task.version
            JOIN audit_event e ON e.id = c.event_id
            WHERE CASE WHEN task.version = 1 THEN task.status <> 'DRAFT'
                ELSE e.action IN ({_ACTIONS})
                AND e.action || ' ' || task.status NOT IN ({_STATUSES_AFTER_ACTIONS}) END""",
        "batch_partial": """SELECT project_id, start_key FROM batch WHERE NOT EXISTS (
            SELECT 1 FROM task_authorization a WHERE a.batch_id = batch.id GROUP BY a.batch_id
            HAVING count(*) = batch.task_count AND sum(a.total_price_cap) = batch.total_price_cap
            )""",
        "import_partial": """SELECT project_id, id FROM task_import i WHERE created <> (
            SELECT count(*) FROM task WHERE project_id = i.project_id AND import_id = i.id)""",
        "sale_disagrees": """SELECT project_id, id FROM sale
            WHERE EXISTS (SELECT 1 FROM task
                WHERE task.sale_id = sale.id AND task.project_id <> sale.project_id)
            UNION ALL SELECT project_id, id FROM (SELECT project_id, id FROM sale
                EXCEPT SELECT project_id, sale_id FROM sale_key) AS unkeyed""",
        "product_disagrees": f"""{_TASKS} JOIN sale ON sale.id = task.sale_id
            JOIN variant v ON v.id = sale.variant_id JOIN product p ON p.id = v.product_id
            WHERE (task.status = 'DRAFT' AND task.round = 0 AND task.product_id <> p.id)
            OR task.project_id <> p.project_id
            OR v.project_id <> p.project_id""",
        "source_missing": """SELECT p.project_id, p.title FROM product p
            JOIN source s ON s.product_id = p.id AND s.spare
            WHERE NOT EXISTS (SELECT 1 FROM source WHERE product_id = p.id AND NOT spare)""",
        "readiness_disagrees": f"""{_TASKS} JOIN sale ON sale.id = task.sale_id
            WHERE CASE WHEN status = 'DRAFT' THEN NOT blocked AND (trouble <> '' OR {_STOPPED})
                    OR (trouble <> '' AND NOT {_HAS_TROUBLE})
                ELSE blocked OR (status IN ('PENDING', 'CLAIMED') AND {_STOPPED}) END
            OR status IN ('DRAFT', 'PENDING', 'CLAIMED')
                AND (task.wish <> sale.wish OR task.ship_to <> coalesce(sale.ship_to, ''))""",
        "authorization_disagrees": f"""{_TASKS}
            WHERE (status IN ('PENDING', 'CLAIMED'))
                <> {_has("task_authorization", "it.status = 'ACTIVE'")}
            OR (status <> 'NEEDS_REVIEW' AND (status = 'SUBMITTING') <> {_FENCED})""",
        "authorized_values_differ": f"""{_AUTHORIZATIONS} JOIN task ON task.id = a.task_row
            WHERE a.status IN ('ACTIVE', 'FENCED', 'CONSUMED') AND ({_LOCKED_DIFFER})""",
        "permission_disagrees": f"""{_AUTHORIZATIONS}
            LEFT JOIN attempt ON attempt.authorization_id = a.id AND attempt.fenced_at IS NOT NULL
            WHERE (a.status IN ('FENCED', 'CONSUMED')) <> (attempt.id IS NOT NULL)
            OR attempt.checkout_total > a.total_price_cap""",
        "attempt_disagrees": f"""{_TASKS}
            WHERE (status = 'CLAIMED')
                <> {_has("attempt", "it.outcome IS NULL AND it.fenced_at IS NULL")}
            OR (status <> 'NEEDS_REVIEW' AND (status = 'SUBMITTING') <> {_SUBMITTING})""",
        "orders_disagree": f"""{_TASKS} WHERE CASE status
            WHEN 'NEEDS_REVIEW' THEN FALSE
            WHEN 'ORDERED' THEN NOT {_UNPAID}
            WHEN 'PAID' THEN {_UNPAID} OR NOT {_PAID}
            WHEN 'FAILED' THEN {_UNPAID} OR {_PAID}
            ELSE {_has("purchase_order")} END""",
        "order_number_missing": f"""{_TASKS} JOIN purchase_order o ON o.task_row = task.id
            WHERE {db.position}(task.order_numbers, o.order_number) = 0
            AND o.merged_into_id IS NULL""",
        "refunds_disagree": f"{_ORDERS} WHERE refunded > 0 AND status <> 'PAID'",
        "parcels_disagree": f"""{_ORDERS} WHERE
            (shipping = 'TRACKED') <> EXISTS (SELECT 1 FROM parcel WHERE order_id = o.id)
            OR EXISTS (SELECT 1 FROM parcel WHERE order_id = o.id AND store <> o.store)
            OR store <> (SELECT store FROM task WHERE id = o.task_row)
            OR to_ship <> (status = 'PAID' AND refunded < total_price
                AND shipping IN ('AWAITED', 'UNTRACKED'))""",
        "shipments_disagree": """SELECT project_id, id FROM shipments_file f
            WHERE parcels < (
                SELECT count(DISTINCT tracking_number) FROM parcel WHERE file_id = f.id)""",
        "revisions_incomplete": """SELECT project_id, task_id FROM command_task head
            WHERE NOT EXISTS (
            SELECT 1 FROM command_revision r WHERE r.task_row = head.id GROUP BY r.task_row
            HAVING count(*) = head.revision AND max(r.revision) = head.revision)""",
        "id_not_reserved": " UNION ALL ".join(
            f"""SELECT project_id, task_id FROM {table} t WHERE NOT EXISTS (
                SELECT 1 FROM reserved_task_id r WHERE {_SAME_ID} AND r.kind = '{kind}')"""
            for kind, table in _KINDS.items()
        ),
        "task_missing": " UNION ALL ".join(
            f"""SELECT project_id, task_id FROM reserved_task_id r WHERE kind = '{kind}'
                AND NOT EXISTS (SELECT 1 FROM {table} t WHERE {_SAME_ID})"""
            for kind, table in _KINDS.items()
        ),
        "created_out_of_order": """SELECT project_id, task_id FROM (
            SELECT project_id, task_id, created_at - lag(created_at) OVER (ORDER BY id) AS step
            FROM task) AS steps WHERE step < 0""",
    }
