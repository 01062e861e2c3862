"""A device that buys from a simulated shop, on the standard library alone.

    DEVICE_TOKEN=$(buygate device add example) python device.py http://127.0.0.1:8000

Try it on `buygate demo` only: the orders that it reports are made up. A real device replaces
`SimulatedShop` and keeps the rest.
"""

import http.client
import json
import os
import random
import sys
import time
import urllib.error
import urllib.request
import uuid
from datetime import UTC, datetime
from typing import Any

Json = dict[str, Any]


class Trouble(Exception):
    """Nobody can buy the goods. Its text is sold_out, delisted or price_too_high."""


class SimulatedShop:
    marketplaces = ("pinduoduo",)

    def check_out(self, task: Json) -> Json:
        """Go as far as the checkout page, and return what it shows.

        Raise Trouble if the goods are at fault, and LookupError if anything else is.
        """
        goods = {name: task[name] for name in ("goods_id", "color", "size", "quantity")}
        return goods | {"total_price": task["total_price_cap"]}

    def submit(self, task: Json) -> str:
        """Create the unpaid order, and return its number."""
        return f"{datetime.now(UTC):%y%m%d}-{random.randrange(10**15):015}"


class Device:
    def __init__(self, server: str, token: str, shop: SimulatedShop) -> None:
        self.server, self.token, self.shop = server, token, shop

    def buy_next(self) -> bool:
        """Return False if there is nothing to buy now."""
        claim = {"claim_key": str(uuid.uuid4()), "marketplaces": self.shop.marketplaces}
        status, task = self.post("/claims", claim)
        if status != 200:
            return False
        attempt = f"/attempts/{task['attempt_id']}"
        if result := self.attempt(attempt, task):
            status, answer = self.post(f"{attempt}/result", result)
            if status != 200:  # A person must see to this before anything more is bought.
                sys.exit(f"{answer['detail']} Not recorded: {task['task_id']} {result}")
        return True

    def attempt(self, attempt: str, task: Json) -> Json | None:
        try:
            seen = self.shop.check_out(task)
        except Trouble as trouble:
            return {"outcome": "failed", "reason": str(trouble), "trouble": str(trouble)}
        except LookupError as error:
            return {"outcome": "failed", "reason": str(error)}
        price = {"total_price": seen["total_price"]}

        # If the answer is lost, the resend gets 409 already_fenced. That is no permission.
        _, answer = self.post(f"{attempt}/fence", seen)
        if answer.get("code") == "paused":
            return None  # The lease lapses, and the task stays authorized.
        if answer.get("may_submit") is not True:
            return {"outcome": "failed", "reason": answer["detail"], **price}
        if datetime.now(UTC) >= datetime.fromisoformat(answer["submit_by"]):
            return {"outcome": "failed", "reason": "The permission ran out.", **price}

        try:
            return {"outcome": "ordered", "order_number": self.shop.submit(task), **price}
        except Exception as error:  # The order may exist, so never submit again.
            return {"outcome": "unknown", "reason": repr(error)[:300], **price}

    def post(self, path: str, body: Json) -> tuple[int, Json]:
        """Resend until the answer is definite. Every request is safe to repeat."""
        while True:
            try:
                status, answer = self.send(path, body)
                if status in (401, 404):
                    sys.exit(f"{answer['detail']} Not accepted: {path} {body}")
                if status < 500 and status != 403:
                    return status, answer
            except (OSError, ValueError, http.client.HTTPException):
                pass
            self.pause()

    def send(self, path: str, body: Json) -> tuple[int, Json]:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        request = urllib.request.Request(
            f"{self.server}/device{path}", json.dumps(body).encode(), headers
        )
        try:
            response = urllib.request.urlopen(request, timeout=30)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            return response.status, json.loads(response.read() or "{}")

    def pause(self) -> None:
        time.sleep(2)


if __name__ == "__main__":
    device = Device(sys.argv[1], os.environ["DEVICE_TOKEN"], SimulatedShop())
    bought = sum(1 for _ in iter(device.buy_next, False))
    print(f"Tasks attempted: {bought}")
