import pytest

from models.access import projects, users
from models.access.actors import Role, command_line
from tests.support.shop import PASSWORD, Device, html, key, words

NEW = {"password": "another password", "password_again": "another password"}


def change(owner, name, what, **form):
    version = html(owner.get(f"/team/people/{name}")).select_one("[name=version]")["value"]
    return owner.post(f"/team/people/{name}/{what}", {"version": version, **form})


def secret_in(answer):
    return words(html(answer).select_one(".secret"))


def test_a_new_person_can_sign_in_and_a_resend_adds_nobody(shop, owner):
    form = {"key": key(), "username": "小林", "role": "clerk", **NEW}
    assert owner.post("/team/people", form).status_code == 302
    with shop.unchanged():
        assert owner.post("/team/people", form).status_code == 302
        assert owner.post("/team/people", form | {"key": key()}).status_code == 409
        assert owner.post("/team/people", form | {"password_again": "x"}).status_code == 422
    assert shop.visitor().sign_in("小林", NEW["password"]).status_code == 302


def test_changes_take_effect_on_the_next_request(shop, owner, clerk):
    change(owner, "clerk", "role", role="admin")
    assert clerk.get("/audit").status_code == 200
    change(owner, "clerk", "role", disable="")
    assert clerk.fragment("/tasks").status_code == 401
    assert shop.visitor().sign_in("clerk").status_code == 401
    change(owner, "clerk", "role", role="viewer")
    assert clerk.fragment("/tasks").status_code == 401  # The old session stays dead.
    assert clerk.sign_in("clerk").status_code == 302


def test_a_stale_form_does_not_undo_a_later_change(shop, owner, clerk):
    change(owner, "clerk", "role", disable="")
    with shop.unchanged():
        stale = owner.post("/team/people/clerk/role", {"version": 2, "role": "admin"})
    assert stale.status_code == 409


def test_the_last_owner_cannot_be_removed(shop, owner):
    with shop.unchanged():
        assert change(owner, "owner", "role", role="admin").status_code == 409
        assert change(owner, "owner", "role", disable="").status_code == 409
        assert "last owner" in shop.command("user", "disable", "owner").stderr
    shop.person("owner", "second")
    assert change(owner, "owner", "role", role="admin").status_code == 302


def test_an_owner_can_neither_see_nor_take_over_another_projects_account(shop, owner, clerk):
    projects.add(command_line(), "other")
    outsider = shop.person("admin", "outsider", "other")
    users.set_role(command_line("other"), "clerk", Role.OWNER)
    with shop.unchanged():
        assert "outsider" not in owner.get("/team").text
        for what in ("role", "password"):
            form = {"version": 2, "role": "viewer", **NEW}
            assert owner.post(f"/team/people/outsider/{what}", form).status_code == 404
        assert (
            owner.post(
                "/team/people", {"username": "outsider", "role": "viewer", **NEW}
            ).status_code
            == 409
        )
        assert change(owner, "clerk", "password", **NEW).status_code == 409
        for path in ("/account/revoke", "/team/devices/revoke"):
            assert (
                owner.post(path, {"credential": outsider.actor().credential_id}).status_code == 404
            )
    change(owner, "clerk", "role", disable="")
    assert clerk.get("/team?project=other").status_code == 200


def test_an_owner_resets_a_forgotten_password(shop, owner, clerk):
    change(owner, "clerk", "password", **NEW)
    assert clerk.fragment("/tasks").status_code == 401
    assert clerk.sign_in("clerk", NEW["password"]).status_code == 302


def test_a_device_token_is_shown_once_and_ends_when_revoked(shop, owner):
    form = {"key": key(), "name": "phone"}
    device = Device(shop, secret_in(owner.post("/team/devices", form)))
    with shop.unchanged():
        assert device.token not in owner.post("/team/devices", form).text
    assert device.claim().status_code == 204
    credential = html(owner.get("/team")).select_one("[name=credential]")["value"]
    owner.post("/team/devices/revoke", {"credential": credential})
    assert device.claim().status_code == 401


def test_changing_a_password_ends_other_sessions_and_tokens(shop, clerk):
    elsewhere = shop.person("clerk")
    assert secret_in(clerk.post("/account/tokens", {"name": "nightly", "days": "7"}))
    assert clerk.post("/account/password", {"current_password": "no", **NEW}).status_code == 422
    page = clerk.post("/account/password", {"current_password": PASSWORD, **NEW}, follow=True)
    assert "Your password was changed" in page.text
    assert "nightly" not in page.text
    assert elsewhere.fragment("/tasks").status_code == 401
    assert shop.visitor().sign_in("clerk").status_code == 401


def test_people_end_their_other_sessions(shop, clerk):
    elsewhere = shop.person("clerk")
    [other] = html(clerk.get("/account")).select("[name=credential]")
    clerk.post("/account/revoke", {"credential": other["value"]})
    assert (elsewhere.fragment("/tasks").status_code, clerk.get("/tasks").status_code) == (401, 200)


def test_the_command_line_manages_people(shop):
    def user(*arguments, **options):
        return shop.command("user", *arguments, **options)

    assert user("add", "Lin", "--role", "admin", "--password-stdin", input="short\n").exit_code == 1
    user("add", "Lin", "--role", "admin", "--password-stdin", input=f"{PASSWORD}\r\n")
    assert shop.visitor().sign_in("lin").status_code == 302
    user("passwd", "lin", input="typed twice\ntyped twice\n")
    user("role", "lin", "clerk"), user("disable", "lin")
    assert user("list").stdout.split()[3:] == ["lin", "clerk", "disabled"]
    assert shop.visitor().sign_in("lin", "typed twice").status_code == 401
    user("enable", "lin")
    assert shop.visitor().sign_in("lin", "typed twice").status_code == 302
    assert ("user.disabled", "", "cli") in shop.audit()
    assert user("role", "nobody", "clerk").stderr == "Error: There is no user nobody.\n"


@pytest.mark.parametrize(
    ("kind", "create", "revoke"),
    [("token", ("create", "clerk"), "2"), ("device", ("add", "phone"), "phone")],
)
def test_a_new_token_is_all_that_goes_to_standard_output(shop, clerk, kind, create, revoke):
    [secret] = shop.command(kind, *create).stdout.split()
    listing = shop.command(kind, "list").stdout
    assert create[1] in listing
    assert secret not in listing
    assert shop.command(kind, "revoke", revoke).exit_code == 0
    assert create[1] not in shop.command(kind, "list").stdout
    assert shop.command(kind, "revoke", revoke).exit_code == 1


def test_projects_are_added_once(shop):
    statuses = [shop.command("project", "add", name).exit_code for name in ("east", "east", "a b")]
    assert statuses == [0, 1, 1]
    assert shop.command("project", "list").stdout == "default\neast\n"


def test_an_owner_cannot_disable_themselves_and_is_told_of_stepping_down(shop, owner):
    shop.person("owner", "partner")
    assert not html(owner.get("/team/people/owner")).select("[name=disable]")
    with shop.unchanged():
        assert "cannot disable yourself" in change(owner, "owner", "role", disable="").text
    stepped_down = change(owner, "owner", "role", role="clerk")
    assert "owner has the role Clerk" in owner.get(stepped_down.location).text


def test_devices_and_tokens_are_shown_only_to_those_who_ask(owner, device):
    for page, action in (("/team", "/team/devices"), ("/account", "/account/tokens")):
        assert html(owner.get(page)).select(f"details:not([open]) [action='{action}']")
        for name in ("", "script"):
            answer = html(owner.post(action, {"name": name}))
            assert answer.select(f"details[open] [action='{action}']")
