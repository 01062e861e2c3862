"""A person who buys, sending the forms as their pages show them."""

from tests.support.shop import html, words

TAOBAO = "https://item.taobao.com/item.htm?id={}"
HOME = "王小明 13800138000 浙江省杭州市西湖区文三路90号"
ELSEWHERE = "李四 13900139000 北京市朝阳区示例路2号"
CART_NUMBER = "4012345678901234567"


def for_one_customer(admin, caps=("10", "20", "30"), ship_to=HOME):
    """Authorized tasks for different goods on Taobao."""
    return [
        admin.authorized(
            goods=TAOBAO.format(724851300000 + at), total_price_cap=cap, ship_to=ship_to
        )[0]
        for at, cap in enumerate(caps)
    ]


def shown(page):
    """The ids of the tasks on a buyer's screen."""
    return [words(each).split()[-1] for each in html(page).select(".in-hand .id")]


def send(person, page, action, **typed):
    """Send the first form whose action has these words, and follow the answer."""
    form, fields = html(page).select_one(f"form[action*='{action}']"), {}
    for field in form.select("input"):
        fields.setdefault(field["name"], []).append(field.get("value", ""))
    return person.post(form["action"], fields | {"_once": None} | typed, follow=True)


def buy(person, number=CART_NUMBER, total="18"):
    """Order what is next, and return the page that follows."""
    permitted = send(person, person.post("/buy", follow=True), "/fence", total_price=total)
    return send(person, permitted, "/ordered", order_number=number)
