"""WebKit, the engine of every iPhone, through the main job and a buyer's turn."""

import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from selenium import webdriver
from selenium.common.exceptions import TimeoutException, WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.common.proxy import Proxy
from selenium.webdriver.support.wait import WebDriverWait

from models.orders import orders
from tests.support.desktop import PATIENCE, Desktop, need
from tests.support.shop import PASSWORD

# Selenium's own driver class for WebKitGTK sets off the warning.
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:setting remote_server_addr")]

ADDRESS = "王小明 13800138000\n浙江省杭州市西湖区文三路 90 号"
NUMBER = "260804-123456789012345"
WHAT_IS_SHOWN = """return [
    location.href, document.readyState, document.body.innerText,
    [...document.querySelectorAll("input:not([type=hidden])")].map((field) => field.value),
]"""


class WebKit:
    def __init__(self, driver, site):
        self.driver, self.site = driver, site
        # An element may be missing, covered or gone while a page loads.
        self.wait = WebDriverWait(driver, PATIENCE, 0.1, [WebDriverException])

    def find(self, css):
        found = self.wait.until(lambda driver: driver.find_element(By.CSS_SELECTOR, css), css)
        # WebKit autofocuses at a page's first frame, even in the middle of typing elsewhere.
        self.driver.execute_async_script("requestAnimationFrame(arguments[0])")
        return found

    def click(self, css):
        self.wait.until(lambda driver: not driver.find_element(By.CSS_SELECTOR, css).click(), css)

    def shows(self, css, words):
        def holds(driver):
            loaded = driver.execute_script("return document.readyState") == "complete"
            return loaded and words in driver.find_element(By.CSS_SELECTOR, css).text

        try:
            self.wait.until(holds)
        except TimeoutException:
            page = self.driver.execute_script(WHAT_IS_SHOWN)
            pytest.fail(f"{css} does not show {words}: {page}")

    def sign_in(self, name, path):
        self.driver.get(self.site + path)
        self.find("#username").send_keys(name)
        self.find("#password").send_keys(PASSWORD)
        self.click("main .primary")


@pytest.fixture
def webkit(site, tmp_path):
    need("WebKitWebDriver")
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    options.proxy = Proxy(
        {"httpProxy": (own := urlsplit(site).netloc), "sslProxy": own, "noProxy": [own]}
    )
    with Desktop(tmp_path) as desktop:
        program = shutil.which("WebKitWebDriver")
        service = webdriver.WebKitGTKService(program, env=desktop.open().environment)
        yield WebKit(desktop.enter_context(webdriver.WebKitGTK(options, service)), site)


def test_the_main_job(shop, admin, webkit):
    dress, cup = shop.draft(title="dress"), shop.draft(title="cup")
    webkit.sign_in("admin", "/tasks")
    webkit.shows("h1", "Tasks")
    webkit.click("#select-all")
    webkit.shows("#summary", "2 selected, at most ¥39.80")
    webkit.find("#keyword").send_keys("dress")
    webkit.shows("#summary", "1 selected, at most ¥19.90")
    webkit.click("#start-button")
    webkit.shows("#outcome", "Authorized: 1, for at most ¥19.90")
    assert [shop.reread(task).status for task in (dress, cup)] == ["PENDING", "DRAFT"]


def test_a_buyers_turn_with_the_copied_address(shop, admin, webkit):
    first, second = admin.authorized(2, ship_to=ADDRESS)
    shop.person("buyer")
    webkit.sign_in("buyer", "/")
    webkit.shows("main", "Waiting to be bought: 2")
    webkit.click("main .primary")
    webkit.shows(".in-hand", first.task_id)
    webkit.driver.execute_script("delete Navigator.prototype.clipboard")  # As on plain HTTP.
    webkit.click("[data-copy]")
    webkit.shows("[data-copy]", "Address copied")
    webkit.find("#total_price").send_keys("18.5")
    webkit.click("main .primary")
    webkit.shows("#permission", "You may submit this order once")

    # The buyer has not copied the number, so the address is still on the clipboard.
    webkit.find("#order_number").send_keys(Keys.CONTROL, "v")
    assert webkit.find("#order_number").get_property("value").split() == ADDRESS.split()
    webkit.click("main .primary")
    webkit.shows("#refusal", "does not look like an order number")
    webkit.find("#order_number").clear()
    webkit.find("#order_number").send_keys(f"No. {NUMBER} copy")
    webkit.click("main .primary")
    webkit.shows(".in-hand", second.task_id)
    [order] = orders.of_task(first.id)
    assert (order.order_number, order.total_price) == (NUMBER, 18_50)
