"""Pairing a phone, and the shop's network without a socket."""

from urllib.parse import urlsplit

from blueprints.web import phone_network
from tests.support.forms import filled
from tests.support.shop import html

URL = "http://localhost"


def let_phones_in(shop, url=URL):
    phone_network.listening(shop.app).url = url


def on_the_network(browser):
    browser.client.environ_base[phone_network.MARK] = "yes"
    return browser


def new_link(owner, buyer="小李", url="/team/phones"):
    """What the QR code holds, without its host."""
    link = html(owner.post(url, {"buyer": buyer}, follow=True)).select_one(".secret").text
    return urlsplit(link)._replace(scheme="", netloc="").geturl()


def scan(phone, link):
    answer = phone.post("/pair", filled(phone.get(link), "/pair"))
    phone.csrf_token = phone.get("/csrf-token").json["csrf_token"]
    return answer


def paired(owner, buyer="小李", url="/team/phones"):
    phone = on_the_network(owner.shop.visitor())
    assert scan(phone, new_link(owner, buyer, url)).location == "/buy"
    return phone
