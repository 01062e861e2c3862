from tests.support.shop import COMPLETE, html, words

SEEN = {"goods_id": COMPLETE["goods"], "color": "黑色", "size": "M", "quantity": "2"}


def test_a_reload_a_resend_or_a_new_sign_in_leads_to_the_attempt_in_hand(shop, admin, clerk):
    admin.authorized(2)
    attempt = clerk.post("/buy").location
    assert clerk.post("/buy").location == shop.person("clerk").get("/buy").location == attempt
    assert admin.get(attempt).status_code == 404
    assert admin.post("/buy").location != attempt


def test_the_permission_is_shown_once(shop, admin, clerk):
    admin.authorized()
    attempt = clerk.post("/buy").location
    first = clerk.post(f"{attempt}/fence", SEEN | {"total_price": "19元"}, follow=True)
    with shop.unchanged():
        resent = clerk.post(f"{attempt}/fence", SEEN | {"total_price": "19元"})
        assert clerk.post(f"{attempt}/put-back").status_code == resent.status_code == 409
    assert "You may submit" in first.text
    for again in (resent, clerk.get(attempt)):
        assert "You may submit" not in again.text
        assert "Look at your unpaid orders before you order" in again.text


def test_a_task_that_is_put_back_goes_to_the_next_buyer(shop, admin, clerk, device):
    [task] = admin.authorized()
    attempt = clerk.post("/buy").location
    clerk.post(f"{attempt}/put-back")
    work = device.claim().json
    clerk.post(f"{attempt}/put-back")
    assert (work["task_id"], device.fence(work).status_code) == (task.task_id, 200)


def test_an_order_can_be_owned_up_to_long_after_the_lease(shop, time_machine, admin, clerk):
    [task] = admin.authorized()
    attempt = clerk.post("/buy").location
    time_machine.advance(1799)
    assert clerk.get("/buy").location == attempt
    time_machine.advance(1)
    assert html(clerk.get("/buy")).select_one(f"a[href='{attempt}']")
    assert "I already ordered this" in clerk.get(attempt).text
    clerk.post(f"{attempt}/ordered", {"order_number": "260804-1", "total_price": "18"})
    assert shop.reread(task).status == "NEEDS_REVIEW"


def test_a_mistake_is_shown_in_the_form_that_was_sent(admin, clerk):
    admin.authorized()
    attempt = clerk.post("/buy").location
    page = html(clerk.post(f"{attempt}/not-ordered", {"reason": "贵", "total_price": "x"}))
    [invalid] = page.select("[aria-invalid]")
    assert words(invalid.find_parent("details", open=True).summary) == "I could not buy it"
    assert page.select_one("#refusal a")["href"] == f"#{invalid['id']}"
