"""An editor for `hasten lsp` to serve: pygls's client, behind calls that wait for their answers."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.client import LanguageClient

MARKDOWN = [types.MarkupKind.Markdown]
EVERY_ABILITY = types.ClientCapabilities(
    text_document=types.TextDocumentClientCapabilities(
        hover=types.HoverClientCapabilities(content_format=MARKDOWN),
        publish_diagnostics=types.PublishDiagnosticsClientCapabilities(related_information=True),
    ),
    workspace=types.WorkspaceClientCapabilities(
        inlay_hint=types.InlayHintWorkspaceClientCapabilities(refresh_support=True),
        did_change_watched_files=types.DidChangeWatchedFilesClientCapabilities(dynamic_registration=True),
    ),
)


def position_in(text: str, offset: int) -> types.Position:
    """In UTF-16 units, and with each of the protocol's three line ends."""
    lines = text[:offset].replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)


class Editor(LanguageClient):
    def __init__(
        self,
        command: Sequence[str],
        directory: Path,
        environment: Mapping[str, str],
        timeout: float,
        abilities: types.ClientCapabilities = EVERY_ABILITY,
    ) -> None:
        super().__init__("editor", "1")
        self.texts: dict[str, str] = {}
        self.versions: dict[str, int] = {}
        self.published: dict[str, types.PublishDiagnosticsParams] = {}
        self.logged: list[str] = []
        self.shown: list[str] = []
        self.registered: list[str] = []
        self.refreshes = 0
        self._timeout = timeout
        self._loop = asyncio.new_event_loop()
        self._news = asyncio.Event()

        self._listen("textDocument/publishDiagnostics", lambda got: self.published.update({got.uri: got}))
        self._listen("window/logMessage", lambda got: self.logged.append(got.message))
        self._listen("window/showMessage", lambda got: self.shown.append(got.message))
        self._listen(
            "client/registerCapability",
            lambda got: self.registered.extend(each.method for each in got.registrations),
        )
        self._listen("workspace/inlayHint/refresh", lambda _: setattr(self, "refreshes", self.refreshes + 1))
        self._loop.run_until_complete(self.start_io(*command, cwd=directory, env=environment))
        assert self._server is not None
        self.process = self._server
        start = types.InitializeParams(abilities, root_uri=directory.as_uri())
        self.greeting: types.InitializeResult = self.ask("initialize", start)
        self.protocol.notify("initialized", types.InitializedParams())

    def _listen(self, method: str, note: Callable[[Any], None]) -> None:
        def handler(params: Any) -> None:
            note(params)
            self._news.set()

        self.feature(method)(handler)

    def report_server_error(self, error: Exception, source: Any) -> None:
        self.logged.append(f"the client could not read a message: {error!r}")

    async def server_exit(self, server: asyncio.subprocess.Process) -> None:
        self._news.set()

    def ask(self, method: str, params: object) -> Any:
        async def exchange() -> Any:
            return await asyncio.wait_for(self.protocol.send_request_async(method, params), self._timeout)

        return self._loop.run_until_complete(exchange())

    def wait_until(self, condition: Callable[[], object]) -> None:
        while not condition():
            if self.process.returncode is not None:
                raise ConnectionError(f"the server has exited with status {self.process.returncode}")
            self._news.clear()
            self._loop.run_until_complete(asyncio.wait_for(self._news.wait(), self._timeout))

    def open(self, uri: str, text: str) -> None:
        self.texts[uri], self.versions[uri] = text, 1
        self.published.pop(uri, None)
        self.text_document_did_open(
            types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "python", 1, text))
        )

    def edit(self, uri: str, start: int, end: int, replacement: str) -> None:
        """`start` and `end` index the document's text."""
        text = self.texts[uri]
        self.texts[uri] = text[:start] + replacement + text[end:]
        self.versions[uri] += 1
        change = types.TextDocumentContentChangePartial(
            types.Range(position_in(text, start), position_in(text, end)), replacement
        )
        document = types.VersionedTextDocumentIdentifier(self.versions[uri], uri)
        self.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def diagnostics(self, uri: str) -> Sequence[types.Diagnostic]:
        """Waits for those of the document as it is now."""
        self.wait_until(lambda: uri in self.published and self.published[uri].version == self.versions[uri])
        return self.published[uri].diagnostics

    def quit(self) -> int | None:
        """Gives the server's exit status."""
        try:
            if self.process.returncode is None:
                self.ask("shutdown", None)
                self.exit(None)
            self._loop.run_until_complete(asyncio.wait_for(self.process.wait(), self._timeout))
        finally:
            if self.process.returncode is None:
                self.process.kill()
            self._loop.run_until_complete(self.stop())  # type: ignore[no-untyped-call]
            self._loop.close()
        return self.process.returncode
