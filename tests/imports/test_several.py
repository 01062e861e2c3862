"""Several files at once, each to its own kind."""

import io

from models.imports import imports, uploads
from tests.imports.samples import Preview, stored, text
from tests.support.selling import form_of
from tests.support.shop import ROOT, html, words

URL = "/imports/uploads"


def export(name):
    return (ROOT / f"tests/imports/exports/{name}.csv").read_bytes()


def give(person, **contents):
    files = [(io.BytesIO(content), f"{name}.csv") for name, content in contents.items()]
    return person.post("/imports", {"file": files}, follow=True)


def lines(page):
    return [words(each) for each in html(page).select("tbody tr")]


def imported():
    return [(record.name, record.kind) for record in reversed(imports.recent(1))]


def test_a_mornings_files_take_one_button_which_can_be_pressed_twice(shop, admin):
    sources = text([["sku", "goods", "units", "unit_price_cap"], ["FB", 712345678901, 1, 9]])
    admin.shop.command("product", "import", "-", "--as", "admin", input=sources)
    page = give(admin, a=export("bought-1688"), b=export("douyin"), c=export("jd"), d=sources)
    assert [line.split()[:2] for line in lines(page)] == [
        *(["d.csv", "Products"], ["b.csv", "Douyin"], ["c.csv", "JD"], ["a.csv", "1688"]),
    ]
    assert stored() == []
    form = form_of(page, URL)
    assert admin.post(URL, form, follow=True).text.count("Imported: ") == 4
    assert imported()[1:] == [
        *(("d.csv", "products"), ("b.csv", "sales"), ("c.csv", "sales"), ("a.csv", "orders")),
    ]
    with shop.unchanged():
        assert admin.post(URL, form).status_code == 302


def test_a_file_that_needs_someone_waits_and_does_not_hold_up_the_others(clerk):
    page = give(clerk, own=text(), broken=b"%PDF-1.7", known=export("douyin"))
    assert "Not imported: broken.csv." in page.text
    page = clerk.post(URL, form_of(page, URL), follow=True)
    assert imported() == [("known.csv", "sales")]
    assert "These columns are new" in lines(page)[0]
    assert "not imported yet: 1" in clerk.get("/imports").text
    Preview(clerk, clerk.get(html(page).select_one("tbody a")["href"])).confirm()
    assert (len(imported()), lines(clerk.get(URL))) == (2, [])


def test_a_file_that_is_read_otherwise_since_it_was_listed_is_not_imported(clerk):
    page = give(clerk, a=export("douyin"), b=export("jd"))
    Preview(clerk, clerk.get(html(page).select_one("tbody a")["href"])).choose({"@E": "ignore"})
    assert "Not imported: a.csv." in clerk.post(URL, form_of(page, URL), follow=True).text
    assert imported() == [("b.csv", "sales")]


def test_too_many_files_are_refused(shop, clerk):
    with shop.unchanged():
        page = give(clerk, **{f"f{n}": text() for n in range(uploads.MOST_AT_ONCE + 1)})
    assert "at most 10 files" in page.text


def test_the_command_for_sales_does_not_take_a_buyers_list(importer):
    assert "buygate order import" in importer.refuses(export("bought-taobao"))
