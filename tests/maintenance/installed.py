"""The main job, done with an installed `buygate`. `.ci/try-installing` passes its path."""

import os
import subprocess
import sys
import tempfile

from tests.support.server import serving
from tests.support.shop import BUYGATE, COMPLETE, PASSWORD, html, key, listed


def run(*arguments, input=None):
    return subprocess.check_output([*BUYGATE, *arguments], input=input, text=True)


def main_job(url, admin, device_token):
    assert listed(admin.post(f"{url}/tasks", {**COMPLETE, "create_key": key()})) == ["T000001"]
    page = admin.get(f"{url}/tasks?keyword=裙", headers={"Accept-Language": "zh-CN"})
    assert listed(page) == ["T000001"]
    assert "开始采购" in page.text
    assets = html(page).select("script[src], link[href]")
    assert {admin.get(url + (a.get("src") or a["href"])).status_code for a in assets} == {200}

    selection = [{"task_id": "T000001", "expected_task_version": 1}]
    started = admin.post(
        f"{url}/tasks/start-purchases", json={"start_key": key(), "tasks": selection}
    )
    assert started.status_code == 200
    as_device = {"Authorization": f"Bearer {device_token}"}
    claimed = admin.post(f"{url}/device/claims", json={"claim_key": key()}, headers=as_device)
    assert claimed.json()["task_id"] == "T000001"
    assert admin.get(f"{url}/console").status_code == 200
    assert "日常指南" in admin.get(f"{url}/help/daily-guide.zh.md").text

    # Each kind of form has its own size limit, in some versions of Werkzeug.
    rows = "".join(f"SO-{n}\t724851306417\t1\t{'x' * 900}\n" for n in range(600))
    cells = f"reference\tgoods\tquantity\tnote\n{rows}"
    for sent in (
        {"data": {"key": key(), "cells": cells}},
        {"data": {"key": key()}, "files": {"cells": (None, cells)}},
    ):
        assert "SO-1" in admin.post(f"{url}/imports", **sent).text
    workbook = admin.get(f"{url}/exports?format=xlsx").content
    uploaded = admin.post(f"{url}/imports", {"key": key()}, files={"file": ("a.xlsx", workbook)})
    assert COMPLETE["title"] in uploaded.text


if __name__ == "__main__":
    BUYGATE[:] = sys.argv[1:]
    with tempfile.TemporaryDirectory() as outside_the_checkout:
        os.chdir(outside_the_checkout)
        os.environ["BUYGATE_DATA"] = "data"
        assert "move-to-postgres" in run("--help")
        run("user", "add", "mei", "--role", "owner", "--password-stdin", input=PASSWORD)
        with serving({}, "--profile", "standalone-application-api") as server:
            main_job(server.url, server.sign_in("mei"), run("device", "add", "phone").strip())
            run("backup", "backup.zip")
        assert "T000001" in run("export")
        run("restore", "backup.zip")
        print(run("--version").strip(), "works as", *BUYGATE, run("check"))
