"""A shop that has one of everything which can be stored, made as people and devices would."""

import io
from unittest.mock import patch

from models import database
from models.access import phones, users
from models.access.actors import command_line
from models.access.writing import write
from models.buying import troubles
from models.tasks import tasks
from tests.console import scripts
from tests.support.shop import COMPLETE, PASSWORD, html, key, tick

ADDRESS = "王小明 13800138000\n浙江省杭州市西湖区文三路 90 号"
OLD_NOTE, NOTE = "改寄 13900139000", "放门卫 13700137000"
HEADINGS = "订单号,商品名称,商品ID,颜色,尺码,数量,总价上限,收货地址,备注\n"
IMPORTED = HEADINGS + "SO-毯-1,毛毯,724851306417,灰色,无,1,39.00,李雷 13600136000 北京市,周末送\n"
LEFT_OUT = "SO-毯-2,枕头,724851306418,白色,无,很多,9.00,韩梅梅 13500135000 上海市,\n"
TEMPLATE = "订单号,快递公司,快递单号\n,中通快递,\n"
ABANDONED = "商品名称,数量,身份证号\n台灯,1,110101199003077774\n"
SALES = (
    "主订单编号,选购商品,商品规格,商家编码,商品数量,订单应付金额,收件人,收件人手机号,详细地址,订单状态\n"
    "SO-衫-1,棉衬衫,黑色;M,C-M,1,59.00,王小明,13800138000,杭州市文三路 1 号,待发货\n"
    "SO-衫-2,棉衬衫,黑色;L,C-L,2,118.00,王小明,13800138000,杭州市文三路 2 号,待发货\n"
    "SO-衫-3,棉衬衫,黑色;M,C-M,1,59.00,王小明,13800138000,杭州市文三路 3 号,待发货\n"
    "SO-衫-4,棉衬衫,黑色;M,C-M,1,59.00,王小明,13800138000,杭州市文三路 4 号,待发货\n"
    "SO-帽-1,草帽,米色,H-1,1,29.00,李雷,13600136000,北京市示例路 5 号,加急\n"
    "SO-帽-2,草帽,米色,H-1,1,29.00,李雷,13600136000,北京市示例路 6 号,已关闭\n"
)
SOURCES = (
    "sku,title,sold_variant,goods,color,size,units,unit_price_cap,shipping\n"
    "C-M,棉衬衫,黑色;M,https://detail.1688.com/offer/650000000002.html,炫酷黑,M,1,20,6\n"
    "C-L,棉衬衫,黑色;L,https://detail.1688.com/offer/650000000002.html,炫酷黑,L,1,22,6\n"
)
ORDER_LIST = (
    "订单号,订单状态,实付金额,快递公司,快递单号,收件人,收货地址\n"
    "4100000000000000001,已发货,25.50,圆通,YT001,王小明,文三路\n"
    "4100000000000000099,已发货,9.90,韵达,YD002,王小明,文三路\n"
)
TIMED_HEADINGS = (
    "主订单编号,选购商品,商品规格,商品数量,订单应付金额,"
    "收件人,收件人手机号,详细地址,买家留言,订单状态,支付完成时间"
)
DISPUTED_STREET, NEW_NOTE = "苏州市示例巷 70 号", "到了打 13100131999"
START_KEY = "8d0f7c1e-52b3-4c7a-9e61-0a4d3b2f6c58"
DEVICE_TOKEN = "bgd_of-a-test"


def hidden_and_too_dear(shop):
    """A draft that waits for its address, and whose goods a buyer has found too dear."""
    task = shop.draft(goods="724851306488", ship_to="王** 138****0000 浙江省杭州市****")
    with write(command_line(), None) as tx:
        troubles.mark(tx, task, "price_too_high", 2500)
    return task


def task_of(reference):
    """The newest task for it in the default project."""
    return tasks.select("task WHERE project_id = 1 AND reference = ? ORDER BY id", reference)[-1]


class Filler:
    def __init__(self, shop, clock):
        self.shop, self.clock = shop, clock

    def fill(self):
        self.restored()
        self.people()
        self.orders()
        self.shipping()
        self.failures()
        self.drafts()
        self.imports()
        self.selling()
        self.alerts()
        if self.shop.settings.get("profile") == scripts.PROFILE:
            self.commands()
        self.other_project()
        self.under_way()

    def run(self, *arguments, **options):
        result = self.shop.command(*arguments, **options)
        assert result.exit_code == 0, result.output

    def post(self, url, form=None):
        answer = self.owner.post(url, form)
        assert answer.status_code == 302, (url, html(answer).select("#refusal"))
        return answer.location

    def restored(self):
        self.shop.draft(reference="SO-RESTORED")
        self.shop.person("admin").authorized(reference="SO-IN-DOUBT")
        self.run("restore", "--in-place")
        self.shop.restart()

    def people(self):
        self.owner = self.shop.person("owner", "demo")
        for role in ("viewer", "clerk", "admin"):
            self.shop.person(role)
        self.shop.person("clerk", "离职").post("/logout")
        self.run("user", "disable", "离职")
        self.shop.person("clerk", "moved")
        users.set_role(command_line(), "moved", None)
        self.shop.token("viewer")
        self.shop.device("lost")
        self.run("device", "revoke", "lost")
        with patch("secrets.token_urlsafe", lambda _: DEVICE_TOKEN.removeprefix("bgd_")):
            self.device = self.shop.device()
        self.post("/budget", {"daily_budget": "5000"})

    def authorized(self, reference):
        return self.owner.authorized(reference=reference, ship_to=ADDRESS, note=NOTE)[0]

    def mark(self, number, payment):
        sql = "SELECT id, version FROM purchase_order WHERE order_number = ?"
        [(order, version)] = database.rows(sql, number)
        self.post("/orders/mark", {"order": f"{order}:{version}", "payment": payment})

    def settle(self, task, **form):
        version = self.shop.reread(task).version
        self.post(f"/tasks/{task.task_id}/review", {"version": version, **form})

    def orders(self):
        device = self.device
        task = self.shop.draft(reference="SO-PAID", ship_to="旧地址 13400134000", note=OLD_NOTE)
        edited = {"reference": "SO-PAID", "ship_to": ADDRESS, "note": NOTE, "version": 1}
        self.post(f"/tasks/{task.task_id}/edit", COMPLETE | edited)
        assert self.owner.start([self.shop.reread(task)], START_KEY).status_code == 200
        device.ordered(device.fenced(), "260804-1")
        self.mark("260804-1", "PAID")

        self.authorized("SO-UNPAID")
        device.ordered(device.fenced(), "260804-2", "25.00", pay_by="2040-01-01T00:00:00Z")

        self.authorized("SO-LAPSED")
        device.ordered(device.fenced(), "260804-3")
        self.mark("260804-3", "LAPSED")

        self.authorized("SO-TWO-AMOUNTS")
        work = device.fenced()
        device.ordered(work, "260804-4", "18.00")
        device.ordered(work, "260804-4", "1800")

        self.authorized("SO-BY-HAND")
        url = self.post("/buy")
        self.post(f"{url}/fence", COMPLETE | {"goods_id": COMPLETE["goods"], "total_price": "18"})
        self.post(
            f"{url}/ordered", {"order_number": "260804-5", "total_price": "18", "queried": ""}
        )

    def shipping(self):
        def order(reference, number):
            self.authorized(reference)
            self.device.ordered(self.device.fenced(), number)
            self.mark(number, "PAID")
            return f"/orders/{database.value('SELECT max(id) FROM purchase_order')}"

        self.post(
            "/orders/shipments/template", {"file": (io.BytesIO(TEMPLATE.encode()), "模板.csv")}
        )
        shipped = order("SO-SHIPPED", "260804-11")
        self.post(f"{shipped}/parcels", {"carrier": "中通", "tracking_number": "0075001"})
        self.post("/orders/shipments")
        self.post(f"{shipped}/parcels", {"carrier": "顺丰", "tracking_number": "SF002"})
        owed = {"version": 2, "refund_asked": "10", "refunded": "4"}
        self.post(f"{order('SO-OWED', '260804-12')}/refund", owed)

    def given_up(self, reference):
        """An attempt that had permission and fell silent, of which an admin found no order."""
        task, work = self.authorized(reference), self.device.fenced()
        self.clock.advance(120)
        self.owner.get("/orders")
        self.settle(task, not_ordered="")
        return work

    def revoke_newest_batch(self):
        self.post(f"/batches/{database.value('SELECT max(id) FROM batch')}/revoke")

    def failures(self):
        device = self.device
        self.given_up("SO-FAILED")

        work = self.given_up("SO-HELD")
        self.shop.draft(reference="SO-HELD")
        device.ordered(work, "260804-6")

        work = self.given_up("SO-TWICE")
        self.authorized("SO-TWICE")
        device.ordered(device.fenced(), "260804-7")
        device.ordered(work, "260804-8")

        self.authorized("SO-UNKNOWN")
        device.report(device.fenced(), "unknown", reason="提交后页面卡住，王小明在催")

        self.authorized("SO-DEARER")
        device.report(
            device.claim().json, "failed", reason="涨价了，已告诉 13800138000", total_price="129.00"
        )

        self.authorized("SO-REVOKED")
        self.post(f"{self.post('/buy')}/put-back")
        device.claim()
        self.clock.advance(120)  # The lease lapses.
        device.claim()
        self.revoke_newest_batch()

        self.authorized("SO-EXPIRED")
        self.clock.now = database.value("SELECT max(expires_at) FROM batch")
        self.owner = self.shop.person("owner", "demo")
        self.owner.get("/tasks")

    def drafts(self):
        self.shop.draft(title="短链", goods="https://p.pinduoduo.com/Ab3dE6gH", size="")
        self.shop.draft(title="只有名字", goods="", color="", quantity="", total_price_cap="")
        self.shop.draft(title='tab\\t "quoted" \\N 100% <b>', note="two\nlines")
        canceled = self.shop.draft(reference="SO-CANCELED", ship_to=ADDRESS)
        self.post(f"/tasks/{canceled.task_id}/cancel", {"version": 1})

    def upload(self, text):
        return self.post("/imports", {"file": (io.BytesIO(text.encode()), "今天.csv")})

    def imports(self):
        self.run("import", "-", "--as", "demo", input=IMPORTED)
        self.run("import", "-", "--as", "demo", input="商品名称,数量\n" + "纸箱,5\n" * 6)
        # On the page: one row is known, one is new and one is left out.
        url = self.upload(IMPORTED + LEFT_OUT + "SO-毯-3,被套,724851306419,蓝色,无,1,59.00,,\n")
        form = html(self.owner.get(url)).select_one("form:has([name=seen])")
        values = {each["name"]: each.get("value", "on") for each in form.select("input")}
        for select in form.select("select"):
            values[select["name"]] = (select.select_one("[selected]") or select.option)["value"]
        self.post(f"{url}/confirm", values | {"again": None})
        self.upload(ABANDONED)

    def selling(self):
        """From a sales export to the marketplace's list of orders, with a buyer who only buys."""
        self.run("import", "-", "--as", "demo", "--status", "加急=buy", input=SALES)
        self.run("product", "import", "-", "--as", "demo", input=SOURCES)
        spare = {"goods@1s": "724851306420", "unit_price_cap@1s": "21"}
        self.post(
            "/products/1/spare",
            spare | {"version": database.value("SELECT version FROM product WHERE id = 1")},
        )
        self.post("/held/another", {"task": [tick(task_of(f"SO-衫-{n}")) for n in range(1, 5)]})
        assert self.owner.start([task_of(f"SO-衫-{n}") for n in (1, 2)]).status_code == 200

        buyer = self.shop.person("buyer")
        url = buyer.post("/buy").location
        seen = task_of("SO-衫-1")._asdict() | {"total_price": "25"}
        buyer.post(f"{url}/fence", seen)
        buyer.post(f"{url}/ordered", {"order_number": "4100000000000000001", "total_price": "25"})
        buyer.post(f"{buyer.post('/buy').location}/not-ordered", {"trouble": "sold_out"})
        self.run("order", "import", "-", "--as", "demo", input=ORDER_LIST)
        self.post("/tasks/stop", {"task": [tick(task_of(f"SO-衫-{n}")) for n in (1, 3)]})
        self.run(
            "import", "-", "--as", "demo", input=IMPORTED.replace("灰色", "灰")
        )  # It may be the same sale.

    def alerts(self):
        """Two that show an address or a note, a refund that is asked for, and a reshipment."""

        def export(street, note, paid_at, status="待发货"):
            rows = [
                f"SO-裙-1,半身裙,灰色;S,1,79.00,赵六,13200132000,{street},,待发货,{paid_at}",
                f"SO-裙-2,半身裙,灰色;S,1,79.00,钱七,13100131000,南京市示例路 8 号,{note},待发货,",
                f"SO-裙-3,半身裙,灰色;S,2,158.00,孙八,13000130000,南京市示例路 9 号,,{status},",
            ]
            self.run("import", "-", "--as", "demo", input="\n".join([TIMED_HEADINGS, *rows]))

        export("南京市示例路 7 号", "", "2026-01-02 10:00:00")
        skirt = {"goods": "724851306421", "color": "灰", "size": "S", "quantity": "1"}
        task = task_of("SO-裙-2")
        typed = task.draft.as_typed() | skirt | {"total_price_cap": "30", "version": task.version}
        self.post(f"/tasks/{task.task_id}/edit", typed)
        self.post("/held/another", {"task": tick(task_of("SO-裙-2"))})
        assert self.owner.start([task_of("SO-裙-2")]).status_code == 200
        self.device.ordered(self.device.fenced(), "260804-21")
        export("南京市示例路 7 号", NEW_NOTE, "2026-01-02 10:00:00", "退款中")
        export(DISPUTED_STREET, "", "2026-01-01 10:00:00", "退款中")

        task = task_of("SO-SHIPPED")
        self.post(f"/tasks/{task.task_id}/again", {"round": 0, "quantity": "1"})

    def commands(self):
        script = scripts.Script(self.shop, "demo")
        for revision, file in ((None, "/bin/true"), (1, "/bin/false")):
            spec = {"file": file, "args": []}
            document = scripts.command(spec=spec, expectedRevision=revision, labels={"组": "夜间"})
            assert script.define(document, "sample").status_code < 300
            script.ended(script.start("sample").json["runId"])
        waiting = scripts.command(spec={"file": "/bin/sleep", "args": ["60"]}, description="等一下")
        script.cancel(run_id := script.started(waiting, "waiting"))
        script.ended(run_id)
        spec = {"reference": "SO-API", "ship_to": ADDRESS}
        assert script.define(scripts.purchase(spec, description=NOTE), "by-api").status_code == 201

    def other_project(self):
        self.run("project", "add", "other")
        outsider = self.shop.person("owner", "outsider", "other")
        task = self.shop.draft(
            "other", reference="SO-PAID", ship_to="别家 13300133000 上海市示例路 3 号"
        )
        assert outsider.start([task]).status_code == 200
        closed = "订单号,商品名称,数量,订单状态,店铺\nSO-别-1,草帽,1,已关闭,分店\n"
        self.run("import", "-", "--as", "outsider", "--project", "other", input=closed)
        assert outsider.post("/pause?project=other", {"key": key()}).status_code == 302

    def under_way(self):
        for reference in ("SO-SUBMITTING", "SO-CLAIMED", "SO-PENDING"):
            self.authorized(reference)
        self.device.fenced()
        self.device.claim()
        phones.add(self.owner.actor(), key(), "clerk", "http://localhost")
        self.shop.visitor().sign_in("demo", f"not {PASSWORD}")
