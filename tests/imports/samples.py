"""Spreadsheets to import, and ways to import them."""

import csv
import io
import re
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook

from models.imports import planning
from models.imports.choices import Choices
from models.sheets import files
from models.tasks import tasks
from models.tasks.fields import Draft
from tests.support.shop import html, words

LINK = "https://mobile.yangkeduo.com/goods.html?goods_id=724851306417&refer_page_name=search"
HEADER = ["商品名称", "商品链接", "颜色", "尺码", "数量", "最高总额", "订单号", "备注"]
ROWS = [
    ["夏季连衣裙", LINK, "黑色", "M", 2, 19.9, "260804-123456789012345", "急, 今天发"],
    ["帆布鞋", 613572948801, "白色", 38, 1, 1299.5, "2608041234567890123", ""],
    ["发圈", "https://p.pinduoduo.com/Ab3dE6gH", "无", "无", 10, 0.1, "00123", '两行\n"字"'],
]
DRAFTS = [
    Draft("夏季连衣裙", "724851306417", "", "黑色", "M", 2, 1990, ROWS[0][6], "", "急, 今天发"),
    Draft("帆布鞋", "613572948801", "", "白色", "38", 1, 129950, "2608041234567890123"),
    Draft("发圈", "", ROWS[2][1], "无", "无", 10, 10, "00123", "", '两行\n"字"'),
]


def row(**changes):
    """The first sample row, with other values."""
    names = ("title", "goods", "color", "size", "quantity", "cap", "reference", "note")
    return list((dict(zip(names, ROWS[0], strict=True)) | changes).values())


def text(rows=(HEADER, *ROWS), encoding="utf-8", **dialect):
    lines = io.StringIO()
    csv.writer(lines, **dialect).writerows(rows)
    return lines.getvalue().encode(encoding)


def xlsx(rows=(HEADER, *ROWS), change=lambda sheet: None, **cells):
    book = Workbook()
    for each in rows:
        book.active.append(each)
    for place, value in cells.items():
        book.active[place] = value
    change(book.active)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def rewritten(workbook, pattern, replacement, part="xl/worksheets/sheet1.xml"):
    """The workbook with some of its XML replaced."""
    with (
        ZipFile(io.BytesIO(workbook)) as old,
        ZipFile(saved := io.BytesIO(), "w", ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            content = old.read(name).decode()
            if name == part:
                content, found = re.subn(pattern, replacement, content)
                assert found
            new.writestr(name, content)
    return saved.getvalue()


def stored():
    return [task.draft for task in tasks.select("task ORDER BY id")]


class Importer:
    """`buygate import`, as the clerk."""

    def __init__(self, shop):
        self.shop = shop
        shop.person("clerk")

    def __call__(self, content, *options):
        return self.shop.command("import", "-", "--as", "clerk", *options, input=content)

    def accepts(self, content, *options):
        """The drafts that the file adds."""
        before = len(stored())
        result = self(content, *options)
        assert result.exit_code == 0, result.output
        return stored()[before:]

    def refuses(self, content, *options):
        """What the command says."""
        with self.shop.unchanged():
            result = self(content, *options)
        assert result.exit_code == 1, result.output
        return result.output


class Preview:
    """The preview page of an upload, and its form as a browser would send it."""

    def __init__(self, person, response):
        self.person = person
        self._show(response)

    @classmethod
    def of(cls, person, content, name="list.csv", url="/imports"):
        return cls(person, person.post(url, {"file": (io.BytesIO(content), name)}, follow=True))

    def _show(self, response):
        assert response.status_code == 200, response.text
        self.url, self.page = response.request.path, html(response)

    def fields(self):
        form = self.page.select_one("form:has([name=seen])")
        inputs = form.select("input:not([type=checkbox]), input[checked]")
        fields = {each["name"]: each.get("value", "on") for each in inputs}
        for select in form.select("select"):
            fields[select["name"]] = (select.select_one("[selected]") or select.option)["value"]
        return fields

    def choose(self, changes):
        self._show(self.person.post(self.url, self.fields() | changes, follow=True))

    def confirm(self, follow=True, **changes):
        return self.person.post(f"{self.url}/confirm", self.fields() | changes, follow=follow)

    def says(self, selector="main"):
        return " ".join(map(words, self.page.select(selector)))

    def rows(self):
        return {int(each["data-row"]): words(each) for each in self.page.select("[data-row]")}


def plan_of(rows, **choices):
    """How rows, or a file, are read."""
    content = rows if isinstance(rows, bytes) else text(rows)
    return planning.plan(1, files.read(content), Choices(**choices))


def read(rows, **choices):
    """What a file says in each row, if it asks nothing."""
    plan = plan_of(rows, **choices)
    assert (plan.questions, plan.proposals, plan.invalid) == ([], [], [])
    return [each.value for each in plan.valid]
