import pytest
from playwright.sync_api import expect

CLIPBOARD = ["clipboard-read", "clipboard-write"]


@pytest.fixture
def grid(shop, clerk, open_page):
    shop.drafts(3, size="")
    return open_page(clerk, "/drafts", permissions=CLIPBOARD)


def cell(page, name, number):
    return page.locator(f"[name='{name}:T{number:06}']")


def column(page, name):
    return [each.input_value() for each in page.locator(f".cell.{name} input").all()]


def paste(page, target, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    target.select_text()
    page.keyboard.press("Control+v")


def test_keys_move_between_cells_and_save(grid):
    keys = grid.keyboard
    cell(grid, "size", 3).focus()
    for typed in ("S", "M"):
        keys.type(typed)
        keys.press("Enter")
    for key, name, number in (
        ("ArrowLeft", "color", 1),
        ("ArrowUp", "color", 2),
        ("Shift+Enter", "color", 3),
        ("ArrowUp", "color", 3),
        ("ArrowRight", "size", 3),
        ("End", "size", 3),
        ("ArrowLeft", "size", 3),
        ("ArrowDown", "size", 2),
    ):
        keys.press(key)
        expect(cell(grid, name, number)).to_be_focused()

    pinyin = grid.context.new_cdp_session(grid)
    pinyin.send("Input.imeSetComposition", {"text": "da", "selectionStart": 2, "selectionEnd": 2})
    keys.press("ArrowDown")
    expect(cell(grid, "size", 2)).to_be_focused()
    pinyin.send("Input.insertText", {"text": "大"})
    keys.press("Escape")
    keys.press("Control+Enter")
    expect(grid.get_by_text("Drafts changed: 1.")).to_be_visible()
    assert column(grid, "size") == ["S", "", ""]


def test_a_pasted_column_fills_down_and_can_be_taken_back(grid):
    paste(grid, cell(grid, "color", 2), '"藏\n青"\t6"\r\n\tL\r\n红\tXL\r\n')
    expect(grid.locator("#pasted-column")).to_have_text(
        "Rows filled: 2. Values that did not fit on this page: 2."
    )
    assert (column(grid, "color"), column(grid, "size")) == (["黑色", "藏 青", ""], ["", '6"', "L"])
    grid.keyboard.press("Control+z")
    assert (column(grid, "color"), column(grid, "size")) == (["黑色"] * 3, [""] * 3)

    paste(grid, cell(grid, "goods", 3), "好物\nhttps://p.pinduoduo.com/Ab3dE6gH\n复制后打开")
    expect(cell(grid, "goods", 3)).to_have_value("好物 https://p.pinduoduo.com/Ab3dE6gH 复制后打开")
    expect(cell(grid, "goods", 2)).to_have_value("724851306417")

    paste(grid, cell(grid, "size", 3), "S\nM\nL")
    grid.get_by_role("link", name="Incomplete").click()
    assert grid.warnings == 1
    grid.go_back()
    expect(cell(grid, "size", 1)).to_have_value("L")
    grid.get_by_role("button", name="Save changes").click()
    expect(grid.get_by_text("Drafts changed: 3.")).to_be_visible()


@pytest.mark.parametrize("width", [1440, 1000])
def test_headings_stay_in_view_and_cover_no_cell_that_is_moved_to(shop, clerk, open_page, width):
    shop.drafts(40)
    page = open_page(clerk, "/drafts", viewport={"width": width, "height": 800})
    on_top = """each => {
        const { x, y, width } = each.getBoundingClientRect();
        return document.elementFromPoint(x + width / 2, y + 3) === each;
    }"""
    cell(page, "size", 1).focus()
    for _ in range(25):
        page.keyboard.press("ArrowUp")
    assert cell(page, "size", 26).evaluate(on_top)
    assert page.get_by_role("columnheader", name="Size").evaluate(on_top)
