"""What the tests of the language server share: an editor in a sandbox, with places given by their text."""

import sys
import textwrap

import pytest

import sanitizers
from harness import LAUNCHER, TIMEOUT

types = pytest.importorskip("lsprotocol.types")
pytest.importorskip("pygls")
pytest.importorskip("typeshed_client")

from bench.editor import EVERY_ABILITY, Editor, position_in  # noqa: E402

CURSOR = "‸"
WHOLE = types.Range(types.Position(0, 0), types.Position(2**31 - 1, 0))


def text_in(text, span):
    """What a range covers, worked out from UTF-16 itself."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    assert span.start.line == span.end.line
    units = lines[span.start.line].encode("utf-16-le")
    return units[2 * span.start.character : 2 * span.end.character].decode("utf-16-le")


class Desk(Editor):
    def __init__(self, sandbox, *flags, abilities=EVERY_ABILITY, env=None):
        environment = sandbox.environment | (env or {}) | sanitizers.environment(sandbox.base)
        command = [sys.executable, str(LAUNCHER), "lsp", *flags]
        super().__init__(command, sandbox.directory, environment, TIMEOUT, abilities)
        self.sandbox = sandbox

    def show(self, text, name="main.py", *, on_disk=False):
        """Opens a document, and gives its URI. One that is not on disk is never compiled."""
        if text.startswith("\n"):
            text = textwrap.dedent(text).removeprefix("\n")
        if on_disk:
            self.sandbox.write(name, text.encode())
        uri = (self.sandbox.directory / name).as_uri()
        self.open(uri, text)
        return uri

    def replace(self, uri, old, new):
        start = self.texts[uri].index(old)
        self.edit(uri, start, start + len(old), new)

    def save(self, uri, name="main.py"):
        self.sandbox.write(name, self.texts[uri].encode())
        self.text_document_did_save(types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(uri)))

    def problems(self, uri):
        """Each diagnostic's code and line, counted from 1."""
        return [(each.code, each.range.start.line + 1) for each in self.diagnostics(uri)]

    def at(self, uri, context):
        """The place of the cursor in a piece of the document's text."""
        offset = self.texts[uri].index(context.replace(CURSOR, "")) + context.index(CURSOR)
        return {
            "text_document": types.TextDocumentIdentifier(uri),
            "position": position_in(self.texts[uri], offset),
        }

    def hover(self, uri, context):
        answer = self.ask("textDocument/hover", types.HoverParams(**self.at(uri, context)))
        return answer and answer.contents.value

    def definitions(self, uri, context):
        return self.ask("textDocument/definition", types.DefinitionParams(**self.at(uri, context)))

    def references(self, uri, context, declarations=True):
        asked = types.ReferenceParams(context=types.ReferenceContext(declarations), **self.at(uri, context))
        found = self.ask("textDocument/references", asked)
        return [f"{each.uri.rpartition('/')[2]}:{each.range.start.line + 1}" for each in found]

    def completions(self, uri, context):
        items = self.ask("textDocument/completion", types.CompletionParams(**self.at(uri, context)))
        return {item.label: item for item in sorted(items, key=lambda item: item.sort_text)}

    def hints(self, uri):
        return self.ask(
            "textDocument/inlayHint", types.InlayHintParams(types.TextDocumentIdentifier(uri), WHOLE)
        )

    def fixes(self, uri, span=WHOLE):
        asked = types.CodeActionParams(types.TextDocumentIdentifier(uri), span, types.CodeActionContext([]))
        return self.ask("textDocument/codeAction", asked)
