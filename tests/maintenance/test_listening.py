"""Finding the shop's network, listening on it, and opening the browser. All of it on loopback."""

import socket
import sys
from types import SimpleNamespace

import pytest
import requests

from blueprints import serving as serving_module
from blueprints.serving import phones
from blueprints.web import phone_network
from models import installation, network
from tests.support.forms import filled
from tests.support.server import serving
from tests.support.shop import PASSWORD, html, key

ADAPTERS = {
    "lo": "127.0.0.1",
    "docker0": "172.17.0.1",
    "VirtualBox Host-Only Ethernet Adapter": "192.168.56.1",
    "Realtek PCIe GbE Family Controller": "10.0.0.7",
    "Intel(R) Wi-Fi 6 AX201": "192.168.1.20",
    "eth1": "203.0.113.9",
    "eth2": "169.254.3.4",
    "eth3": "100.64.0.5",
    "eth4": ("fd00::1", 0, 0),
}


def have_adapters(monkeypatch, adapters):
    found = [SimpleNamespace(nice_name=n, ips=[SimpleNamespace(ip=ip)]) for n, ip in adapters]
    monkeypatch.setattr("ifaddr.get_adapters", lambda: found)


def test_only_private_addresses_of_real_adapters_are_tried(monkeypatch):
    have_adapters(monkeypatch, ADAPTERS.items())
    assert network.candidates("auto") == ["192.168.1.20", "10.0.0.7"]
    assert network.candidates("192.168.56.1") == ["192.168.56.1"]
    assert network.candidates("192.168.1.21") == network.candidates("off") == []


def test_finding_addresses_opens_no_socket(monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    assert all(network.parse_choice(each.ip) for each in network.private_addresses())


@pytest.mark.parametrize("choice", ["0.0.0.0", "203.0.113.9", "169.254.3.4", "::", "shop", "on"])
def test_no_other_address_can_be_chosen(shop, choice):
    shop.settings["phones"] = choice
    assert "The setting phones must be" in shop.command("user", "list").stderr


def test_the_option_switches_phones_on_but_not_beside_a_public_url(shop, monkeypatch):
    monkeypatch.setattr(serving_module, "serve", lambda *_, **__: None)
    for options, choice in (([], "off"), (["--phones"], "auto")):
        assert shop.command("serve", *options).exit_code == 0
        assert installation.current().settings.phones == choice
    shop.settings["public_url"] = "http://buy.example.com"
    assert "Leave phones off" in shop.command("serve", "--phones").stderr


def test_the_server_follows_the_machines_address(new_shop, monkeypatch):
    shop, listening = new_shop(phones="auto"), []

    def listen(_app, ip):
        if ip == "192.168.9.9":
            raise OSError(99, "not connected")
        listening.append(ip)
        return ip

    loop = SimpleNamespace(port=8000, listen=listen, stop_listening=listening.remove)
    monkeypatch.setattr(phones, "LOOK_EVERY_SECONDS", 0)
    follower, owner = phones.Phones(loop, shop.app, shop.app), shop.person("owner")
    for addresses, expected, said in (
        ([], [], "on no shop network"),
        (["192.168.1.20"], ["192.168.1.20"], ""),
        (["192.168.1.20", "10.0.0.7"], ["192.168.1.20"], ""),
        (["192.168.9.9", "10.0.0.7"], ["10.0.0.7"], ""),
        (["192.168.9.9"], [], "not connected"),
    ):
        have_adapters(monkeypatch, [("eth", ip) for ip in addresses])
        follower.follow()
        assert listening == expected == shop.app.config["TRUSTED_HOSTS"][2:]
        assert phone_network.listening(shop.app).url == next(
            (f"http://{ip}:8000" for ip in expected), None
        )
        lines = [line.text for line in html(owner.get("/overview")).select("#phones")]
        assert [said in line for line in lines] == [True] * bool(said)


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has only one loopback address")
def test_a_real_server_opens_and_closes_its_socket_for_phones(shop):
    shop.person("owner")
    with serving(shop.environment) as server, requests.Session() as phone:
        phone.trust_env = False
        owner, there = server.sign_in("owner"), server.url.replace("127.0.0.1", "127.0.0.2")

        def choose(choice):
            form = filled(owner.get(f"{server.url}/settings"), "/settings", phones=choice)
            assert owner.post(f"{server.url}/settings", form | {"current_password": PASSWORD}).ok

        with pytest.raises(requests.ConnectionError):
            phone.get(there)
        choose("127.0.0.2")
        server.wait_for(f"can buy at {there}")
        code = owner.post(f"{server.url}/team/phones", {"key": key(), "buyer": "小李"})
        link = html(code).select_one(".secret").text
        assert phone.post(f"{there}/pair", filled(phone.get(link), "/pair")).url == f"{there}/buy"
        as_if_local = phone.post(f"{there}/login", headers={"Host": "localhost"})
        assert "Phones can only buy" in as_if_local.text

        choose("off")
        owner.get(f"{server.url}/healthz")  # The loop has then had a turn since the change.
        with pytest.raises(requests.ConnectionError):
            phone.get(f"{there}/buy")
        assert "Traceback" not in server.output()
    assert server.process.returncode == 0


def test_open_leads_to_set_up_and_later_to_today_on_the_one_server(shop):
    browser = {"BROWSER": f"{sys.executable} -c 'import sys; print(\"opened\", sys.argv[1])' %s"}
    with serving(shop.environment | browser, "--open") as server:
        link = server.wait_for(r"opened (\S+)\n")[1]
        assert "Create the first owner" in requests.get(link).text
        shop.person("owner")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("BROWSER", browser["BROWSER"])
            second = shop.run("serve", "--open", "--port", "0")
        assert second.returncode == 0
        assert second.stdout.endswith(f"opened {link}\n")
        assert server.sign_in("owner").get(link).url == f"{server.url}/overview"
    with serving(shop.environment | browser, "--open") as server:
        assert server.wait_for(r"opened (\S+)\n")[1] == f"{server.url}/"
