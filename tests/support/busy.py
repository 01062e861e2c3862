"""A shop with tasks in every state, whose owner is `demo`."""

from models.access import credentials
from models.orders import orders

ADDRESS = "示例收货人\n示例省示例市示例路 1 号"


def fill(shop):
    owner, device = shop.person("owner", "demo"), shop.device("phone-1")
    made = [shop.draft(reference=f"SO-{20_481 + n}", ship_to=ADDRESS) for n in range(28)]
    owner.post(f"/tasks/{made[0].task_id}/cancel", {"version": 1})
    owner.start(made[1:9])
    owner.start(made[9:17])
    for task, payment in zip(made[1:9], ["PAID"] * 3 + ["LAPSED"] + [None] * 4, strict=True):
        device.ordered(device.fenced(), f"260804-{123_456_789_012_345 + task.id}")
        if payment:
            [order] = orders.of_task(task.id)
            owner.post("/orders/mark", {"order": f"{order.id}:1", "payment": payment})
    device.report(device.fenced(), "unknown", reason="提交后页面卡住")
    device.report(device.claim().json, "failed", reason="涨价了", total_price="129.00")
    device.fenced()
    device.claim()
    shop.draft(title="珊瑚绒毛毯 双人", goods="https://p.pinduoduo.com/Ab3dE6gH", size="")
    shop.draft(reference="SO-20509", ship_to=ADDRESS)
    actor = owner.actor()
    credentials.revoke_own(actor, actor.credential_id)
