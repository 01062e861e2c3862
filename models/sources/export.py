"""Products as a spreadsheet, a row to each part of each variant, which can be imported again."""

from collections.abc import Callable, Iterator
from decimal import Decimal

from models.sheets import output
from models.sheets.output import Cell
from models.sources import listing, typed

# Each column's name for programs, and its heading in Chinese. An import knows both.
CHINESE = {
    "sku": "商家编码",
    "title": "商品名称",
    "sold_variant": "销售规格",
    "goods": "货源商品",
    "color": "颜色",
    "size": "尺码",
    "units": "每份件数",
    "unit_price_cap": "单价上限",
    "shipping": "运费",
    "listing": "店铺商品ID",
    "part": "部件",
    "extra_shipping": "偏远运费",
    "marketplace": "采购平台",
}
COLUMNS = tuple(CHINESE)


def export(
    project_id: int, format_: str, in_chinese: Callable[[str], str] | None = None
) -> Iterator[bytes]:
    """`in_chinese` words a marketplace."""
    write = output.as_csv if format_ == "csv" else output.as_xlsx
    return write(
        [*CHINESE.values()] if in_chinese else COLUMNS, _rows(project_id, in_chinese or str)
    )


def _rows(project_id: int, label: Callable[[str], str]) -> Iterator[list[Cell]]:
    for entry in listing.every(project_id):
        for variant in entry.variants:
            sold_as, parts = entry.sold_as(variant), entry.parts(variant.id)
            # The first part has a row even if it is not bought, since that is what a gift is.
            for part, terms in ({"": entry.terms_of(variant)} | parts).items():
                text = typed.as_text(terms._asdict())
                cells: dict[str, Cell] = {
                    **text,
                    **{name: Decimal(text[name]) for name in typed.AMOUNTS if text[name]},
                    "units": "" if variant.unconfirmed else terms.units,
                    "sku": variant.sku,
                    "title": sold_as.title,
                    "sold_variant": variant.sold_variant,
                    "listing": sold_as.listing,
                    "part": entry.part_name(part),
                    "marketplace": label(terms.marketplace) if terms.goods_id else "",
                }
                yield [cells[name] for name in COLUMNS]
