"""This machine's addresses on the shop's network. They are read from the system, with no packet."""

import re
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, ip_address
from typing import NamedTuple

OFF, AUTO = "off", "auto"

# The likeliest first: a shop's router nearly always hands out 192.168.
_PRIVATE = tuple(map(IPv4Network, ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12")))
# No phone in the shop is on the network of a virtual machine, a container or a VPN.
_VIRTUAL = re.compile(
    r"^(br-|bridge|docker|lxc|lxd|podman|ppp|tap|tun|utun|vbox|veth|virbr|vmnet|wg|zt)"
    r"|hyper-v|tailscale|tunnel|virtual|vmware|vpn|wintun|wireguard|zerotier",
    re.IGNORECASE,
)


class Address(NamedTuple):
    ip: str
    adapter: str

    @property
    def is_virtual(self) -> bool:
        return bool(_VIRTUAL.search(self.adapter))


def parse_choice(typed: str) -> str:
    """The setting `phones`. A loopback address lets someone try it with no network."""
    if typed in (OFF, AUTO) or _rank(typed) is not None or IPv4Address(typed).is_loopback:
        return typed
    raise ValueError(typed)


def is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return ip_address(host or "").is_loopback
    return host == "localhost"


def candidates(choice: str) -> list[str]:
    """The addresses to try listening on for this choice, best first."""
    if choice == AUTO:
        return [each.ip for each in private_addresses() if not each.is_virtual]
    if choice == OFF:
        return []
    is_ours = IPv4Address(choice).is_loopback or choice in dict(private_addresses())
    return [choice] if is_ours else []


def private_addresses() -> list[Address]:
    import ifaddr

    try:
        adapters = ifaddr.get_adapters()
    except (OSError, RuntimeError):  # The second is how it fails on Windows.
        return []
    found = [
        Address(each.ip, adapter.nice_name)
        for adapter in adapters
        for each in adapter.ips
        if isinstance(each.ip, str) and _rank(each.ip) is not None
    ]
    return sorted(found, key=lambda each: (each.is_virtual, _rank(each.ip), each))


def _rank(ip: str) -> int | None:
    return next((n for n, network in enumerate(_PRIVATE) if IPv4Address(ip) in network), None)
