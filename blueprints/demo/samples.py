"""What the demo's shop sells, and to whom. All of it is made up."""

import random
from typing import NamedTuple

from models import money
from models.money import Fen


class Goods(NamedTuple):
    title: str
    colors: str
    sizes: str
    sells_for: Fen
    costs: Fen
    marketplace: str = "pinduoduo"


GOODS = (
    Goods("纯棉圆领短袖T恤 情侣款 重磅宽松", "白色 黑色 灰色", "M L XL", 39_90, 19_90),
    Goods("夏季法式碎花连衣裙 收腰显瘦中长款", "杏色 雾霾蓝", "S M L", 119_00, 59_90),
    Goods("高腰垂感阔腿裤 冰丝薄款", "黑色 卡其色", "M L 2XL", 69_00, 35_80),
    Goods("316不锈钢保温杯 500ml", "奶油白 墨绿色", "500ml", 68_00, 42_00, "1688"),
    Goods("UPF50+ 连帽防晒衣", "浅紫色 米色", "M L", 89_00, 49_50),
    Goods("免打孔厨房置物架", "黑色", "40cm 60cm", 45_00, 26_80, "1688"),
    Goods("低帮帆布鞋 经典款", "白色 藏青色", "37 38 39", 79_00, 39_90, "taobao"),
    Goods("加厚抽绳垃圾袋 100只", "灰色", "中号 大号", 15_90, 9_90),
)
NEW_GOODS = Goods("珊瑚绒毛毯 双人加厚午睡毯", "灰色 豆沙色", "150×200", 59_00, 31_00)

CARRIERS = {"中通快递": "7890", "圆通速递": "YT75", "韵达快递": "4332"}

Sale = dict[str, str]


def goods_id(goods: Goods) -> str:
    return str(724_851_306_417 + GOODS.index(goods) * 30_571_193_063)


def sale(chance: random.Random, number: int, goods: Goods | None = None) -> Sale:
    """A row of the sales platform's export."""
    goods = goods or chance.choices(GOODS, weights=range(len(GOODS) + 2, 2, -1))[0]
    color, size = (chance.choice(each.split()) for each in (goods.colors, goods.sizes))
    quantity = chance.choice((1, 1, 1, 1, 2))
    return {
        "reference": f"SO-{20_480 + number}",
        "title": goods.title,
        "sold_variant": f"颜色:{color};尺码:{size}",
        "quantity": str(quantity),
        "sale_amount": money.show(goods.sells_for * quantity),
        "fee": money.show(goods.sells_for * quantity // 20),
        "sale_status": "待发货",
        "ship_to": f"示例收货人 1380000{number:04} 示例省示例市示例路 {number} 号",
    }


def order_number(marketplace: str, number: int) -> str:
    if marketplace == "pinduoduo":
        return f"260804-{123_456_789_012_345 + number}"
    return str(4_012_345_678_901_234_567 + number)
