"""A phone is paired by a code, and can only buy."""

import pytest

from models.access import projects, users
from models.access.actors import Role, command_line
from tests.access.test_routes import refusal, routes
from tests.support.forms import filled
from tests.support.phones import let_phones_in, new_link, on_the_network, paired, scan
from tests.support.shop import COMPLETE, PASSWORD, html, key, race, words

DAY = 86_400
FOR_PHONES = ("/buy", "/help", "/static", "/pair", "/language", "/healthz", "/csrf-token")


@pytest.fixture
def shop(new_shop):
    let_phones_in(shop := new_shop())
    return shop


def is_signed_in(phone):
    return phone.get("/buy").status_code == 200


def test_a_new_buyer_scans_and_buys(shop, owner):
    [task] = owner.authorized()
    phone = paired(owner)
    attempt = phone.post("/buy").location
    phone.post(f"{attempt}/fence", COMPLETE | {"goods_id": COMPLETE["goods"], "total_price": "18"})
    phone.post(
        f"{attempt}/ordered", {"order_number": "260804-123456789012345", "total_price": "18"}
    )
    assert shop.reread(task).status == "ORDERED"
    assert ("phone.code_made", "owner", "session") in shop.audit()
    assert ("phone.paired", "小李", "session") in shop.audit()


def test_a_buyer_made_by_pairing_has_no_password(shop, owner):
    paired(owner)
    for password in ("", " ", PASSWORD):
        assert shop.visitor().sign_in("小李", password).status_code == 401


def test_a_code_works_once_and_looking_at_it_does_not_use_it(shop, owner):
    link, phones = new_link(owner), [shop.visitor() for _ in range(4)]
    with shop.unchanged():
        forms = [filled(phone.get(link), "/pair") for phone in phones]
    sends = [lambda p=p, f=f: p.post("/pair", f) for p, f in zip(phones, forms, strict=True)]
    assert sorted(answer.status_code for answer in race(*sends)) == [302, 404, 404, 404]
    assert sum(map(is_signed_in, phones)) == 1
    assert "has been used" in shop.visitor().get(link).text


def test_a_code_lasts_five_minutes(shop, time_machine, owner):
    link, phone = new_link(owner), shop.visitor()
    time_machine.advance(299)
    form = filled(phone.get(link), "/pair")
    time_machine.advance(1)
    with shop.unchanged():
        assert phone.post("/pair", form).status_code == 404


def test_a_code_is_no_session_and_a_wrong_one_is_refused(shop, owner):
    code = new_link(owner).partition("=")[2]
    number, _, proof = code.partition("-")
    for wrong in ("", number, f"1-{proof}", code[:-1], f"{number}-{'码' * 32}", "9" * 40, "-"):
        assert shop.visitor().get("/pair", {"code": wrong}).status_code == 404, wrong
    assert proof not in repr(shop.contents())
    phone = shop.visitor()
    with phone.client.session_transaction() as session:
        session["_user_id"] = code
    assert not is_signed_in(phone)


def test_pressing_twice_makes_one_code_and_a_reload_shows_it_again(owner):
    form = {"buyer": "小李", "key": key()}
    [page] = {owner.post("/team/phones", form).location for _ in range(2)}
    assert len({html(owner.get(page)).select_one(".secret").text for _ in range(2)}) == 1


def test_the_owners_page_learns_what_became_of_the_code(shop, time_machine, owner):
    used, unused = (owner.post("/team/phones", {"buyer": name}).location for name in "ab")
    assert owner.fragment(used).status_code == 204
    scan(shop.visitor(), html(owner.get(used)).select_one(".secret").text)
    time_machine.advance(300)
    assert "is paired" in owner.fragment(used).text
    assert "has run out" in owner.fragment(unused).text


def test_a_phone_stays_signed_in_for_thirty_days_even_unused(time_machine, owner):
    phone = paired(owner)
    assert phone.client.get_cookie("buygate_session").expires
    time_machine.advance(30 * DAY - 1)
    assert is_signed_in(phone)
    time_machine.advance(1)
    assert not is_signed_in(phone)


def test_back_to_its_code_leads_a_paired_phone_to_buy(shop, owner):
    link, phone = new_link(owner), on_the_network(shop.visitor())
    scan(phone, link)
    assert phone.get(link).location == phone.get("/login").location == "/buy"


def test_a_phone_that_is_paired_anew_is_listed_once(owner):
    scan(phone := paired(owner), new_link(owner, "老王"))
    assert phone.actor().name == "老王"
    assert len(html(owner.get("/team")).select("[name=phone]")) == 1


def test_a_phone_is_listed_on_team_and_removed_there(shop, owner):
    phone, other = paired(owner), paired(owner, "老王")
    row = html(owner.get("/team")).find("th", string="小李").parent
    number = row.select_one("[name=phone]")["value"]
    projects.add(command_line(), "other")
    outsider = shop.person("owner", "outsider", "other")
    with shop.unchanged():
        assert outsider.post("/team/phones/remove", {"phone": number}).status_code == 404
        assert owner.post("/team/phones/remove", {"phone": 1}).status_code == 404
    owner.post("/team/phones/remove", {"phone": number})
    assert (is_signed_in(phone), is_signed_in(other)) == (False, True)


@pytest.mark.parametrize("role", [Role.VIEWER, None])
def test_a_role_that_may_not_buy_ends_phones_and_codes_for_good(shop, owner, role):
    projects.add(command_line(), "other")
    phone, link = paired(owner), new_link(owner)
    users.set_role(command_line("other"), "小李", Role.BUYER)
    users.set_role(command_line(), "小李", role)
    users.set_role(command_line(), "小李", Role.BUYER)
    assert not is_signed_in(phone)
    assert shop.visitor().get(link).status_code == 404


def test_a_restore_ends_phones_and_codes(shop, owner):
    phone, link = paired(owner), new_link(owner)
    assert shop.command("restore", "--in-place").exit_code == 0
    shop.restart()
    assert not is_signed_in(phone)
    assert shop.visitor().get(link).status_code == 404


@pytest.mark.parametrize("name", ["viewer", "outsider", "", "two words"])
def test_only_someone_who_may_buy_here_gets_a_code(shop, owner, name):
    projects.add(command_line(), "other")
    shop.person("viewer"), shop.person("buyer", "outsider", "other")
    with shop.unchanged():
        refused = owner.post("/team/phones", {"buyer": name})
    assert html(refused).select("#buyer-error")


def test_no_code_is_made_while_phones_cannot_reach_the_server(new_shop):
    owner = (shop := new_shop()).person("owner")
    assert "cannot reach this computer" in owner.get("/team").text
    with shop.unchanged():
        assert owner.post("/team/phones", {"buyer": "小李"}).status_code == 409


def test_with_a_public_url_phones_pair_there_and_passwords_still_work(new_shop):
    owner = (shop := new_shop(public_url="http://buy.example.com")).person("owner")
    page = html(owner.post("/team/phones", {"buyer": "小李"}, follow=True))
    assert page.select_one(".secret").text.startswith("http://buy.example.com/pair?")
    scan(phone := shop.visitor(), new_link(owner))
    assert is_signed_in(phone)
    assert phone.sign_in("owner").status_code == 302
    assert phone.get("/team").status_code == 200


@pytest.mark.parametrize("network", [True, False], ids=["on the network", "elsewhere"])
def test_even_an_owners_phone_can_only_buy_and_in_one_project(shop, owner, network):
    projects.add(command_line(), "other")
    users.set_role(command_line("other"), "owner", Role.OWNER)
    phone = on_the_network(shop.visitor()) if network else shop.visitor()
    scan(phone, new_link(owner, "owner", "/team/phones?project=default"))
    assert phone.get("/buy?project=other").status_code == 404
    assert phone.actor().role == "buyer"
    tried = [route for route in routes(shop) if route != ("POST", "/login")]
    reached = {path for method, path in tried if not refusal(phone, method, path)}
    others = {path for path in reached if not path.startswith(FOR_PHONES)}
    assert others == {"/", "/login", "/logout"} | (set() if network else {"/setup"})
    assert "/buy/time-to-pay" not in reached


def test_no_password_or_token_works_on_the_network(shop, owner, device):
    stranger = on_the_network(shop.visitor())
    assert not html(stranger.get("/login")).select("input")
    form = filled(stranger.get(new_link(owner)), "/pair")
    stranger.csrf_token = form["csrf_token"]
    with shop.unchanged():
        for path, fields in (
            ("/login", {"username": "owner", "password": PASSWORD}),
            ("/buy", {"_username": "owner", "_password": PASSWORD}),
            ("/buy", {}),
        ):
            answer = stranger.post(path, fields)
            assert answer.status_code in (401, 403)
            assert not html(answer).select("[type=password]")
        assert not is_signed_in(on_the_network(owner.twin()))
        assert refusal(stranger, "POST", "/device/claims", device.token) == "phones_only_buy"


def test_nobody_can_set_up_from_the_network(shop):
    stranger = on_the_network(shop.visitor())
    assert stranger.get("/setup", {"secret": users.setup_secret()}).status_code == 403


def test_today_names_those_whom_a_new_address_has_cut_off(shop, owner):
    paired(owner), paired(owner, "老王")
    assert not html(owner.get("/overview")).select("#phones")
    let_phones_in(shop, "http://192.168.1.21:8000")
    paired(owner, "老王")
    assert "phones of 小李 again" in words(html(owner.get("/overview")).select_one("#phones"))
    assert owner.get("/team").text.count("earlier address") == 2
