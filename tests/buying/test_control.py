from models.buying.tables import Authorization
from tests.support.shop import codes, html, key, race, tick, words


def test_an_expired_task_is_a_draft_again_by_the_next_look(shop, time_machine, device):
    shop.restart(authorization_ttl_seconds=60)
    admin, viewer = shop.person("admin"), shop.person("viewer")
    made = admin.authorized(2)
    work = device.claim().json
    time_machine.advance(59.999)
    with shop.unchanged():
        viewer.get("/tasks")
    time_machine.advance(0.001)

    assert viewer.get("/tasks?status=DRAFT").text.count("The authorization expired.") == 2

    assert shop.audit()[-1] == ("task.expired", "", "system")
    assert device.fence(work).json["code"] == "authorization_expired"
    assert admin.start(map(shop.reread, made)).status_code == 200


def test_revoking_a_batch_stops_at_the_fence_and_says_so(shop, admin, device):
    made = admin.authorized(3)
    device.fenced()
    claimed = device.claim().json
    form = {"key": key()}
    for _resend in range(2):
        page = html(admin.post("/batches/1/revoke", form, follow=True))
        assert [words(banner) for banner in page.select(".banner")] == [
            "Authorizations revoked: 2.",
            "Too late for 1, which a buyer already had permission to submit: T000001",
        ]
    assert [shop.reread(task).status for task in made] == ["SUBMITTING", "DRAFT", "DRAFT"]
    assert device.fence(claimed).json["code"] == "authorization_revoked"


def test_revoking_one_task_leaves_the_rest_and_any_later_authorization(shop, admin):
    first, _second = admin.authorized(2)
    admin.post("/batches/1/revoke", {"task_id": first.task_id})
    admin.start([shop.reread(first)])
    admin.post("/batches/1/revoke", {"task_id": first.task_id})
    statuses = [each.status for each in Authorization.select().order_by(Authorization.id)]
    assert statuses == ["REVOKED", "ACTIVE", "ACTIVE"]
    progress = [
        words(row.select("td")[-1]) for row in html(admin.get("/batches")).select("tbody tr")
    ]
    assert progress == ["Authorized 1", "Authorized 1 Revoked 1"]


def test_a_revocation_and_a_fence_never_both_win(shop, admin, device):
    for batch in range(1, 6):
        [task] = admin.authorized()
        work = device.claim().json
        fenced, _ = race(
            lambda w=work: device.fence(w), lambda b=batch: admin.post(f"/batches/{b}/revoke")
        )
        assert (fenced.status_code, shop.reread(task).status) in {
            (200, "SUBMITTING"),
            (409, "DRAFT"),
        }


def test_a_pause_stops_claims_and_fences_but_not_reports(shop, admin, device):
    admin.authorized(3)
    fenced, claimed = device.fenced(), device.claim().json
    admin.post("/pause")
    with shop.unchanged():
        assert device.claim().json["code"] == device.fence(claimed).json["code"] == "paused"
    assert device.ordered(fenced).status_code == 200
    for path in ("/tasks", "/buy", "/orders", "/account", "/tasks/T000001"):
        assert "Buying is paused." in admin.get(path).text
    admin.post("/resume")
    assert device.fence(claimed).status_code == 200


def test_the_budget_counts_open_caps_of_any_day_and_todays_orders(shop, time_machine, device):
    time_machine.set("2026-08-04T15:00:00Z")
    owner = shop.person("owner")
    owner.post("/budget", {"daily_budget": "¥100"})
    owner.authorized(2, total_price_cap="40")
    device.ordered(device.fenced(), total_price="30")
    fits, too_much = shop.draft(total_price_cap="30"), shop.draft(total_price_cap="30.01")

    def summary(task):
        form = {"csrf_token": owner.csrf_token, "task": tick(task)}
        return owner.fragment("/selection", method="POST", data=form).text

    assert "Budget left today after this: ¥0.00." in summary(fits)
    assert "more than the ¥30.00 left" in summary(too_much)
    with shop.unchanged():
        assert codes(owner.start([too_much])) == [(None, "over_budget")]
    time_machine.set("2026-08-04T16:00:00Z")
    assert "Budget left today after this: ¥30.00." in summary(fits)
    owner.post("/budget", {"daily_budget": ""})
    assert "Budget" not in summary(fits)


def test_racing_batches_cannot_overspend(shop, owner):
    owner.post("/budget", {"daily_budget": "60"})
    answers = race(*[lambda t=task: owner.twin().start([t]) for task in shop.drafts(6)])
    assert sorted(answer.status_code for answer in answers) == [200] * 3 + [422] * 3
