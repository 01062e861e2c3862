"""Headings and statuses as they are compared."""

import re

from models import text

IGNORE = "ignore"

_NOISE = re.compile(
    r"[(\[【](?:件|个|元|¥|rmb|cny|yuan|pcs|含运费|必填|选填|required|optional)[)\]】]"
    r"|[\s_\-*:./\u200b-\u200f\u2060\ufeff]"
)
# Some platforms put a deadline into the status itself.
_NOISE_IN_STATUS = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[\s,、_\-/.。]")
_REMARK = re.compile(r"[(\[【][^()\[\]【】]*[)\]】]?")
# With such a remark it is another column: 数量(退货) is no quantity to buy.
_TELLING_REMARK = re.compile("退|取消|发票|[发寄]件|refund|return|cancel|billing|sender")
# Each traditional character that headings and statuses use, and then its simplified form.
_PAIRS = (
    "訂订單单編编號号碼码貨货買买賣卖價价額额數数態态狀状規规選选項项稱称標标題题顏颜鏈链連连結结"
    "電电話话機机聯联繫系係系絡络區区縣县鎮镇鄉乡詳详細细郵邮遞递備备註注發发運运費费時时間间實实"
    "際际應应總总計计個个購购採采進进貼贴補补優优賬账帳账會会員员戶户廠厂產产寶宝貝贝屬属類类種种"
    "維维統统後后關关閉闭換换請请處处確确認认簽签達达團团創创據据圖图庫库經经辦办製制臺台鋪铺舖铺"
    "銷销務务術术幣币諾诺遲迟無无沒没暫暂與与負负擔担續续蝦虾動动專专線线詢询門门來来傭佣漲涨終终"
    "審审絕绝敗败駁驳鎖锁刪删輸输評评攬揽級级議议準准資资記记隻只雙双樣样視视頻频紅红書书寫写當当"
    "僅仅為为於于從从這这開开對对預预約约條条質质別别義义帶带贈赠體体載载週周東东餘余節节損损憑凭"
)
_SIMPLIFIED = str.maketrans(_PAIRS[::2], _PAIRS[1::2])


def plain(heading: str) -> str:
    """Without case, spacing, marks and units. Stored answers are keyed by this form."""
    return _NOISE.sub("", text.fold(heading[:100]))


def simplified(words: str) -> str:
    return words if words.isascii() else words.translate(_SIMPLIFIED)


def simple(heading: str) -> str:
    return simplified(plain(heading))


def forms(heading: str) -> list[str]:
    """The heading as it is compared, and then with ever fewer of its remarks in brackets."""
    found = [form := simple(heading)]
    for remark in reversed([*_REMARK.finditer(form)]):
        if _TELLING_REMARK.search(remark[0]) and not _TELLING_REMARK.search(form[: remark.start()]):
            break
        found.append(form := form[: remark.start()] + form[remark.end() :])
    return found


def plain_status(value: str) -> str:
    return _NOISE_IN_STATUS.sub("", text.fold(value[:100]))


def simple_status(value: str) -> str:
    return simplified(plain_status(value))
