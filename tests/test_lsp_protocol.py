"""The language server's framing and life cycle, in bytes, with what no client library would send."""

import json
import re

import pytest

from harness import LAUNCHER, TIMEOUT

pytest.importorskip("typeshed_client")

URI = "untitled:one"
HERE = {"textDocument": {"uri": URI}, "position": {"line": 0, "character": 0}}


def framed(body, header=b"Content-Length: %d\r\n\r\n"):
    return header % len(body) + body


def message(method, params=None, **more):
    return framed(json.dumps({"jsonrpc": "2.0", "method": method, "params": params} | more).encode())


START = message("initialize", {"capabilities": {}}, id="start")
OPEN = message("textDocument/didOpen", {"textDocument": {"uri": URI, "version": 1, "text": "x = 1\n"}})
END = message("shutdown", id="end") + message("exit")


def converse(sandbox, *parts, status=0):
    """Gives the server's messages, which have to be all that it wrote."""
    # A file is all there at once, so the server sees a cancellation before it starts on the request.
    with sandbox.write("input", b"".join(parts)).open("rb") as stream:
        process = sandbox.start(LAUNCHER, "lsp", "--stdio", stdin=stream)
    output, errors = process.communicate(timeout=TIMEOUT)
    assert (process.returncode, errors) == (status, b"")
    messages = []
    while output:
        header = re.match(rb"Content-Length: (\d+)\r\n\r\n", output)
        end = header.end() + int(header[1])
        messages.append(json.loads(output[header.end() : end]))
        output = output[end:]
    return messages


def outcomes(messages):
    """By the id of each request, its error's code, or "ok"."""
    return {
        each["id"]: each["error"]["code"] if "error" in each else "ok" for each in messages if "id" in each
    }


def hovered(messages):
    return next(each for each in messages if each.get("id") == "hover")["result"]["contents"]["value"]


def change(*edits):
    return message(
        "textDocument/didChange", {"textDocument": {"uri": URI, "version": 2}, "contentChanges": edits}
    )


def edit(start, end, text):
    ends = [{"line": line, "character": character} for line, character in (start, end)]
    return {"range": {"start": ends[0], "end": ends[1]}, "text": text}


HOVER = message("textDocument/hover", HERE, id="hover")


def test_life_cycle(sandbox):
    messages = converse(
        sandbox,
        message("textDocument/hover", HERE, id=1),
        OPEN,
        START,
        message("initialize", {}, id=2),
        message("textDocument/hover", HERE, id=3),
        message("no/such", id=4),
        message("no/such"),
        message("shutdown", id=5),
        message("textDocument/hover", HERE, id=6),
        message("exit"),
        message("shutdown", id=7),
    )
    assert outcomes(messages) == {
        1: -32002,
        "start": "ok",
        2: -32600,
        3: -32602,
        4: -32601,
        5: "ok",
        6: -32600,
    }


@pytest.mark.parametrize("ending", [message("exit"), b"", b"Content-Length: 50\r\n\r\n{"])
def test_an_end_without_shutdown_is_a_failure(sandbox, ending):
    assert outcomes(converse(sandbox, START, ending, status=1)) == {"start": "ok"}


def test_a_malformed_message_is_refused_and_the_next_is_served(sandbox):
    malformed = [
        (framed(b"{not json"), -32700),
        (framed(b""), -32700),
        (framed(b"[" * 1_000_000), -32700),
        (framed(b"[1]"), -32600),
        (framed(b'{"id": {}, "method": "shutdown"}'), -32600),
        (framed(b'{"method": 3}'), -32600),
        (b"Content-Type: text\r\n\r\n{}", -32700),
        (b"Content-Length: -4\r\n\r\n{}", -32700),
        (b"Content-Length: 99999999999999999999999\r\n\r\n", -32700),
        (b'Content-Length: 4\r\n\r\n{"method": "exit"}', -32700),
    ]
    parts = [
        text + message("textDocument/hover", HERE, id=number) for number, (text, _) in enumerate(malformed)
    ]
    messages = converse(sandbox, START, OPEN, *parts, b"x" * 50_000, END)
    refusals = [each["error"]["code"] for each in messages if each.get("id", 0) is None]
    assert refusals == [code for _, code in malformed]
    assert [outcomes(messages)[number] for number in range(len(malformed))] == ["ok"] * len(malformed)


def test_headers_may_vary(sandbox):
    body = json.dumps({"id": "hover", "method": "textDocument/hover", "params": HERE}).encode()
    header = b"content-length:%d\r\nContent-Type: application/vscode-jsonrpc; charset=utf-8\r\n\r\n"
    assert hovered(converse(sandbox, START, OPEN, framed(body, header), END)) == "x: int"


def test_wrong_parameters_are_named(sandbox):
    wrong = HERE | {"position": {"line": -1, "character": 0}}
    backwards = change(edit((0, 4), (0, 5), "''"), edit((0, 3), (0, 1), ""))
    messages = converse(
        sandbox, START, OPEN, message("textDocument/hover", wrong, id=1), backwards, change({}), HOVER, END
    )
    assert "`params.position.line`" in messages[1]["error"]["message"]
    assert "ends before it starts" in messages[2]["params"]["message"]
    assert "`params.contentChanges[0].text`" in messages[3]["params"]["message"]
    assert hovered(messages) == "x: int"


def test_edits_apply_in_order_and_are_clamped(sandbox):
    edits = [{"text": "x = (1\n"}, edit((0, 99), (0, 2**31), ", 2.0"), edit((9, 0), (9, 9), ", '\ud800')")]
    not_utf8 = change(edit((9, 0), (9, 0), "#?")).replace(b"#?", b"#\xff")
    assert (
        hovered(converse(sandbox, START, OPEN, change(*edits), not_utf8, HOVER, END))
        == "x: tuple[int, float, str]"
    )


def test_cancellation(sandbox):
    requests = [message("textDocument/hover", HERE, id=number) for number in (1, 2)]
    cancellations = [message("$/cancelRequest", params) for params in ({"id": 1}, {"id": 99}, None)]
    found = outcomes(converse(sandbox, START, OPEN, *requests, *cancellations, END))
    assert found == {"start": "ok", 1: -32800, 2: "ok", "end": "ok"}


def test_a_root_that_is_no_directory(sandbox):
    result = sandbox.hasten("lsp", "--root", "nowhere")
    assert (result.status, result.stdout) == (2, "")
    assert "`nowhere`, which is not a directory" in result.stderr
