"""The real `buygate serve`, in a process of its own."""

import os
import re
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import requests

from tests.support.shop import BUYGATE, PASSWORD, html


@dataclass
class Server:
    process: subprocess.Popen
    log: Path
    url: str = ""

    def output(self):
        """Standard output and standard error so far."""
        return self.log.read_text()

    def wait_for(self, pattern):
        deadline = time.monotonic() + 60
        while not (found := re.search(pattern, self.output())):
            assert self.process.poll() is None, self.output()
            assert time.monotonic() < deadline, self.output()
            time.sleep(0.02)
        return found

    def sign_in(self, name, password=PASSWORD):
        """An HTTP session that sends its CSRF token with every request."""
        session = requests.Session()
        session.trust_env = False
        token = html(session.get(f"{self.url}/login")).select_one("[name=csrf_token]")["value"]
        form = {"username": name, "password": password, "csrf_token": token}
        assert session.post(f"{self.url}/login", form, allow_redirects=False).status_code == 302
        session.headers["X-CSRFToken"] = session.get(f"{self.url}/csrf-token").json()["csrf_token"]
        return session


@contextmanager
def serving(environment, *arguments, command="serve", **options):
    """Serve on a free loopback port, and stop with SIGTERM."""
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(
            [*BUYGATE, command, "--port", "0", *arguments],
            env=os.environ | environment,
            stdout=log,
            stderr=log,
            **options,
        )
        try:
            server = Server(process, Path(log.name))
            server.url = server.wait_for(r" at (http\S+)\n")[1]
            yield server
        finally:
            process.terminate()
            process.wait(30)
