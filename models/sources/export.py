"""Products as a spreadsheet, a row to each variant, which can be imported again."""

from collections.abc import Iterator, Sequence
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
}
COLUMNS = tuple(CHINESE)


def export(project_id: int, format_: str, headings: Sequence[str] = COLUMNS) -> Iterator[bytes]:
    write = output.as_csv if format_ == "csv" else output.as_xlsx
    return write(headings, _rows(project_id))


def _rows(project_id: int) -> Iterator[list[Cell]]:
    for entry in listing.every(project_id):
        for variant in entry.variants:
            text = typed.as_text(entry.terms[variant.id]._asdict())
            cells: dict[str, Cell] = {
                **text,
                **{name: Decimal(text[name]) for name in typed.AMOUNTS if text[name]},
                "units": entry.terms[variant.id].units,
                "sku": variant.sku,
                "title": entry.product.title,
                "sold_variant": variant.sold_variant,
                "listing": entry.product.listing,
            }
            yield [cells[name] for name in COLUMNS]
