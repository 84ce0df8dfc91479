"""Each test starts a server of its own, on a loopback socket that the test has bound."""

import contextlib
import http.client
import json
import os
import signal
import socket
import time

import pytest

from harness import LAUNCHER, ROOT, TIMEOUT

pytest.importorskip("fastapi")
pytest.importorskip("uvicorn")
pytestmark = pytest.mark.plugins

EXAMPLE = (ROOT / "examples/plugins/fastapi_primes.py").read_text()
WHAT_IS_COMPILED = """
@app.get("/compiled")
def compiled():
    import hasten
    return hasten.native_imports()
"""
REQUESTS = [
    ("/next/1000000", None),
    ("/next/many", None),
    ("/count", {"start": "10", "stop": 5000}),
    ("/count", {"start": -1}),
    ("/openapi.json", None),
]


@contextlib.contextmanager
def serving(sandbox, command):
    """Gives a function that makes a request. `{}` in the command is the socket's descriptor."""
    with socket.create_server(("127.0.0.1", 0)) as listener, (sandbox.base / "log").open("wb") as log:
        words = [str(word).format(listener.fileno()) for word in command]
        options = {"pass_fds": [listener.fileno()], "process_group": 0, "stdout": log, "stderr": log}
        server = sandbox.start(*words, env={"HASTEN_STATS": sandbox.base / "stats.json"}, **options)
        address = listener.getsockname()

    def ask(path, body=None):
        with contextlib.closing(http.client.HTTPConnection(*address, timeout=TIMEOUT)) as connection:
            text = body and json.dumps(body)
            connection.request("POST" if body else "GET", path, text, {"Content-Type": "application/json"})
            response = connection.getresponse()
            return response.status, json.load(response)

    with server:
        try:
            yield ask
            server.send_signal(signal.SIGINT)
            server.wait(TIMEOUT)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)
            print((sandbox.base / "log").read_text())


def test_an_application_answers_as_it_does_under_python(sandbox):
    sandbox.write("app.py", EXAMPLE)
    sandbox.write(
        "main.py", "import sys, uvicorn\nfrom app import app\nuvicorn.run(app, fd=int(sys.argv[1]))"
    )
    answers = []
    for command in (
        ["main.py", "{}"],
        [LAUNCHER, "run", "main.py", "--", "{}"],
        [LAUNCHER, "run", "-m", "uvicorn", "--", "app:app", "--fd", "{}"],
    ):
        with serving(sandbox, command) as ask:
            answers.append([ask(*request) for request in REQUESTS])
        if LAUNCHER in command:
            assert json.loads((sandbox.base / "stats.json").read_text())["native_entries"] >= 2
            (sandbox.base / "stats.json").unlink()
    assert answers[0][0] == (200, 1000003) and answers[0] == answers[1] == answers[2]


@pytest.mark.long
def test_workers_compile_an_application_that_a_string_names(sandbox):
    sandbox.write("shop/__init__.py", "")
    sandbox.write("shop/api.py", EXAMPLE + WHAT_IS_COMPILED)
    main = """
        import sys, uvicorn

        if __name__ == "__main__":
            uvicorn.run("shop.api:app", fd=int(sys.argv[1]), workers=2, timeout_worker_healthcheck=300)
    """
    sandbox.write("main.py", main)
    with serving(sandbox, [LAUNCHER, "run", "main.py", "--", "{}"]) as ask:
        assert ask("/next/1000000") == (200, 1000003)
        assert "next_prime" in ask("/compiled")[1]["shop.api"]


HELPER = "def total(count: int) -> int:\n    return sum(n * {} for n in range(count))\n"
APPLICATION = """
from fastapi import FastAPI
import first, second

app = FastAPI()

@app.get("/totals")
def totals():
    return [first.total(100), second.total(100)]
"""


def edit_until_served(sandbox, ask, name, factor, expected):
    deadline = time.monotonic() + TIMEOUT
    while time.monotonic() < deadline:
        # The reloader may not have seen the file as it was yet.
        sandbox.write(name, HELPER.format(factor))
        time.sleep(1)
        with contextlib.suppress(ConnectionError):
            if ask("/totals") == (200, expected):
                return
    pytest.fail(f"the edit of {name} was not noticed")


def test_it_reloads_on_an_edit_and_compiles_again(sandbox):
    sandbox.write("app.py", APPLICATION + WHAT_IS_COMPILED)
    sandbox.write("first.py", HELPER.format(1))
    sandbox.write("second.ppy", HELPER.format(1))
    with serving(
        sandbox, [LAUNCHER, "run", "-m", "uvicorn", "--", "app:app", "--reload", "--fd", "{}"]
    ) as ask:
        assert ask("/totals") == (200, [4950, 4950])
        edit_until_served(sandbox, ask, "second.ppy", 20, [4950, 99000])
        edit_until_served(sandbox, ask, "first.py", 30, [148500, 99000])
        _, compiled = ask("/compiled")
    assert "total" in compiled["first"] and "total" in compiled["second"]
