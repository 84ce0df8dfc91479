"""The language server's features, through pygls. test_lsp_protocol.py has what no client would send."""

import ast
import random
import re
import sys
import textwrap
from pathlib import Path
from urllib.parse import unquote

import pytest

from bench import editing
from harness import LAUNCHER, TIMEOUT
from lsp_client import CURSOR, Desk, position_in, text_in, types

SHAPES = '''
    """Plane figures."""
    import math

    SIDES = 4


    class Circle:
        """A round figure."""

        def __init__(self, radius: float) -> None:
            self.radius = radius

        def area(self, scale: float = 1.0, *, exact: bool = False) -> float:
            """Its area.

            Scaled.
            """
            return math.pi * self.radius**2 * scale


    def largest(circles: list[Circle]) -> Circle | None:
        return max(circles, key=Circle.area, default=None)
'''
MAIN = """
    import shapes
    from shapes import Circle, largest as biggest


    def total(circles: "list[Circle]") -> float:
        best = biggest(circles)
        if best is None:
            return 0.0
        radius = best.radius  # radius
        return best.area(scale=radius) + shapes.SIDES + len(circles)


    print(total([Circle(radius=2.0)]), "radius")
"""
BOXING = """
    import pickle


    def squares(n):
        items = [0] * n
        for i in range(n):
            items[i] = i * i
        return len(pickle.dumps(items))


    def peek(n):
        total = 0
        for i in range(n):
            total += len(locals())
        return total


    def count(n):
        found = []
        for i in range(n):
            found.append(i % 7)
        return sum(found)


    open("ran", "w").close()
    print(squares(1000), peek(1000), count(1000))
"""


@pytest.fixture
def desks(sandbox):
    """Starts servers, each of which has to end cleanly and to have logged no fault."""
    started = []
    yield lambda *flags, **options: started.append(Desk(sandbox, *flags, **options)) or started[-1]
    for each in started:
        assert (each.quit(), each.logged) == (0, [])


@pytest.fixture
def desk(desks):
    return desks()


@pytest.fixture
def main(sandbox, desk):
    sandbox.write("shapes.py", SHAPES)
    return desk.show(MAIN)


def place_of(location):
    path = Path(unquote(location.uri.removeprefix("file://")))
    return path.name, location.range.start.line + 1, text_in(path.read_text(), location.range)


def apply(desk, uri, action):
    lines = desk.texts[uri].splitlines(keepends=True)

    def offset(position):
        front = lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
        return len("".join(lines[: position.line]) + front)

    edits = [
        (offset(each.range.start), offset(each.range.end), each.new_text) for each in action.edit.changes[uri]
    ]
    for edit in sorted(edits, reverse=True):
        desk.edit(uri, *edit)


def test_diagnostics_follow_the_edits(desk):
    uri = desk.show("total = 3\nprint(totl)\n")
    [found] = desk.diagnostics(uri)
    assert (found.code, found.source, found.severity) == ("E1101", "hasten", types.DiagnosticSeverity.Error)
    assert text_in(desk.texts[uri], found.range) == "totl"
    assert "help: did you mean `total`?" in found.message
    desk.replace(uri, "totl", "total")
    assert desk.problems(uri) == []
    desk.replace(uri, "total = 3", "total: str = 3")
    assert desk.problems(uri) == [("E1301", 1)]
    desk.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri)))
    desk.wait_until(lambda: not desk.published[uri].diagnostics)


def test_related_places(sandbox, desks):
    sandbox.write("noisy.py", "def say() -> None:\n    print(1)\n")
    source = "import hasten\nfrom noisy import say\n\n@hasten.pure\ndef quiet() -> None:\n    say()\n"
    desk = desks()
    [found] = desk.diagnostics(desk.show(source))
    assert found.code == "E1601"
    assert ("noisy.py", 2) in [place_of(each.location)[:2] for each in found.related_information]
    plain = desks(abilities=types.ClientCapabilities())
    [found] = plain.diagnostics(plain.show(source))
    assert found.related_information is None and "note: noisy.py:2: " in found.message


def test_an_unsaved_edit_reaches_the_files_that_import_it(desk, main):
    assert desk.problems(main) == []
    shapes = desk.show(SHAPES, "shapes.py")
    desk.replace(shapes, "def area", "def surface")
    desk.wait_until(lambda: desk.published[main].diagnostics)
    assert desk.problems(main) == [("E1304", 10)]
    desk.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(shapes)))
    desk.wait_until(lambda: not desk.published[main].diagnostics)


def test_changes_on_disk_are_taken_in(sandbox, desk):
    uri = desk.show("from later import thing\n\ndef f(x):\n    return thing\n", "main.ppy")
    assert desk.problems(uri) == [("E1102", 1), ("E1201", 3)]
    assert desk.registered == ["workspace/didChangeWatchedFiles"]

    def write(name, content):
        event = types.FileEvent(sandbox.write(name, content).as_uri(), types.FileChangeType.Changed)
        desk.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    write("later.py", "thing = 1\n")
    desk.wait_until(lambda: desk.problems(uri) == [("E1201", 3)])
    write("pyproject.toml", "[tool.hasten]\nstrict = false\n")
    desk.wait_until(lambda: desk.diagnostics(uri)[0].severity == types.DiagnosticSeverity.Warning)
    write("pyproject.toml", "[tool.hasten]\nstrict = 3\n")
    desk.wait_until(lambda: desk.shown)
    assert "pyproject.toml:2" in desk.shown[0]
    assert "int" in desk.hover(uri, "return ‸thing")


def test_root_gives_every_file_its_project(sandbox, desks):
    sandbox.write("other/pyproject.toml", "")
    sandbox.write("other/helper.py", "")
    for flags, expected in [((), [("E1102", 1)]), (("--root", "other"), [])]:
        desk = desks(*flags)
        assert desk.problems(desk.show("import helper\n")) == expected


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_positions_count_utf16_units(desk, ending):
    source = '\ufeffa = "😀é"; b = a + zz\n# coding: latin-1\n𝒙 = "\u2028\f😀"; print(𝒙, b, qq)\n'
    uri = desk.show(source.replace("\n", ending))
    assert [text_in(desk.texts[uri], each.range) for each in desk.diagnostics(uri)] == ["zz", "qq"]
    assert "a: str" in desk.hover(uri, "b = ‸a")
    [found] = desk.definitions(uri, "𝒙, ‸b")
    assert found.range.start == types.Position(0, 12)
    [found] = desk.definitions(uri, "print(‸𝒙")
    assert text_in(desk.texts[uri], found.range) == "𝒙"
    desk.replace(uri, "zz", "'😀😀' + ww")
    desk.replace(uri, "qq", f"{ending}'😀', vv")
    assert [text_in(desk.texts[uri], each.range) for each in desk.diagnostics(uri)] == ["ww", "vv"]
    desk.replace(uri, "'😀', vv", "'😀' $")
    assert text_in(desk.texts[uri], desk.diagnostics(uri)[0].range) == "$"


def test_positions_count_bytes_if_the_editor_offers_to(desks):
    general = types.GeneralClientCapabilities(position_encodings=["utf-16", "utf-8"])
    desk = desks(abilities=types.ClientCapabilities(general=general))
    assert desk.greeting.capabilities.position_encoding == "utf-8"
    [found] = desk.diagnostics(desk.show('print("😀é", zz)\n'))
    assert found.range.start.character == len('print("😀é", '.encode())


def test_odd_paths_and_documents_that_are_no_file(sandbox, desk):
    folder = "a b#?%20é+😀"
    sandbox.write(f"{folder}/old.py", "# coding: latin-1\nx = 'éé'; value = 1\n".encode("latin-1"))
    uri = desk.show("from old import value\n", f"{folder}/main.py")
    [found] = desk.definitions(uri, "‸value")
    assert found.uri == (sandbox.directory / folder / "old.py").as_uri()
    assert found.range.start == types.Position(1, 10)
    desk.open("untitled:Untitled-1", "x = 1\nprint(x, y)\n")
    assert desk.problems("untitled:Untitled-1") == [("E1101", 2)]
    assert desk.definitions("untitled:Untitled-1", "(‸x")[0].uri == "untitled:Untitled-1"


def test_hover(desk, main):
    area = desk.hover(main, "best.ar‸ea")
    assert "def area(self, scale: float" in area and "-> float" in area and "Its area.\n\nScaled." in area
    assert "best: Circle | None\n" in desk.hover(main, "if ‸best")
    assert "best: Circle\n" in desk.hover(main, "= ‸best.radius")
    assert "scale: float" in desk.hover(main, "‸scale=")
    circle = desk.hover(main, "[‸Circle(")
    assert "class Circle" in circle and "radius: float" in circle and "A round figure." in circle
    assert "Plane figures." in desk.hover(main, "+ ‸shapes")
    assert len.__doc__ in desk.hover(main, "‸len(")
    for nothing in ["# ‸radius", '"‸radius"', "‸return 0.0", "‸def total"]:
        assert desk.hover(main, nothing) is None


def test_a_docstring_cannot_become_markup(desks):
    source = 'def f():\n    "``` <img src=x>"\n'
    desk = desks()
    assert "````text\n``` <img src=x>\n````" in desk.hover(desk.show(source), "def ‸f")
    plain = desks(abilities=types.ClientCapabilities())
    assert plain.hover(plain.show(source), "def ‸f") == "def f() -> None\n\n``` <img src=x>"


def test_definitions(sandbox, desk, main):
    sandbox.write("main.py", MAIN)
    expected = {
        "import ‸shapes": ("shapes.py", 1, ""),
        "from ‸shapes": ("shapes.py", 1, ""),
        "‸largest as": ("shapes.py", 21, "largest"),
        "= biggest‸(": ("shapes.py", 21, "largest"),
        "list[‸Circle]": ("shapes.py", 7, "Circle"),
        "best.‸radius": ("shapes.py", 11, "radius"),
        "best.‸area": ("shapes.py", 13, "area"),
        "‸scale=": ("shapes.py", 13, "scale"),
        "shapes.‸SIDES": ("shapes.py", 4, "SIDES"),
        "scale=‸radius": ("main.py", 9, "radius"),
        "len(‸circles": ("main.py", 5, "circles"),
        "print(‸total": ("main.py", 5, "total"),
    }
    assert {context: place_of(desk.definitions(main, context)[0]) for context in expected} == expected
    [stub] = desk.definitions(main, "‸len(")
    assert place_of(stub)[::2] == ("builtins.pyi", "len")
    desk.open(stub.uri, Path(unquote(stub.uri.removeprefix("file://"))).read_text())
    assert desk.problems(stub.uri) == []
    assert place_of(desk.definitions(stub.uri, "def len(obj: ‸Sized")[0])[::2] == ("typing.pyi", "Sized")
    assert desk.problems(main) == []


def test_definitions_of_every_kind_of_binding(sandbox, desk):
    sandbox.write("pkg/__init__.py", "")
    sandbox.write("pkg/near.py", "other = 0\nvalue = 1\n")
    source = """
        import pkg.near as other
        from . import near
        from .near import value
        count = 0

        def f(items):
            global count
            try:
                print([item for item in items], f"{value:>{count}}")
            except OSError as error:
                print(error, other, near)
            match items:
                case [first, *rest]:
                    print(first, rest, lambda z: z)
    """
    uri = desk.show(source, "pkg/main.py", on_disk=True)
    expected = {
        "import ‸pkg": ("__init__.py", 1),
        "pkg.‸near": ("near.py", 1),
        "as ‸other": ("near.py", 1),
        "import ‸near": ("near.py", 1),
        "from .‸near": ("near.py", 1),
        ", ‸near)": ("near.py", 1),
        "{‸value": ("near.py", 2),
        "{‸count": ("main.py", 4),
        "global ‸count": ("main.py", 4),
        "[‸item for": ("main.py", 9),
        "print(‸error": ("main.py", 10),
        "as ‸error": ("main.py", 10),
        "print(‸first": ("main.py", 13),
        "*‸rest": ("main.py", 13),
        "z: ‸z": ("main.py", 14),
    }
    assert {context: place_of(desk.definitions(uri, context)[0])[:2] for context in expected} == expected


def test_references(sandbox, desk, main):
    sandbox.write("again.py", "from main import biggest\nbiggest([])\nlargest = 1\n")
    assert desk.references(main, "best.‸radius") == ["main.py:9", "shapes.py:11", "shapes.py:18"]
    assert desk.references(main, "scale=‸radius") == ["main.py:9", "main.py:10"]
    assert desk.references(main, "scale=‸radius", declarations=False) == ["main.py:10"]
    assert desk.references(main, "‸scale=") == ["main.py:10", "shapes.py:13", "shapes.py:18"]
    assert desk.references(main, "+ ‸shapes") == ["main.py:1", "main.py:2", "main.py:10"]
    everywhere = ["again.py:1", "again.py:2", "main.py:2", "main.py:2", "main.py:6", "shapes.py:21"]
    assert desk.references(main, "= ‸biggest") == everywhere


# What is typed inside `total`, with names that have to be offered, and names that must not be.
COMPLETIONS = [
    ("‸", "best circles total print while", "area"),
    ("be‸", "best", "be"),
    ("best.‸", "area radius __init__", "best print"),
    ("best.ra‸", "radius", "print"),
    ("x = (best.‸", "area", ""),
    ("print(circles[0].‸, 1)", "area", ""),
    ("if best.‸", "area", ""),
    ("for each in circles.‸", "append", ""),
    ("[each.‸ for each in circles]", "area", "append"),
    ("[each for each in circles if each.‸", "area", ""),
    ("{'a': best.‸", "area", ""),
    ("with best.‸", "area", ""),
    ("match best.‸", "area", ""),
    ("try: best.‸", "area", ""),
    ('f"{best.‸}"', "area", ""),
    ('f"a {best.‸', "area", ""),
    ("'😀'.upper().‸", "split", ""),
    ("shapes.‸", "Circle SIDES", "print"),
    ("best.area(‸", "scale= exact= best", "self="),
    ("best.area(2, ‸)", "exact=", "scale="),
    ("best.area(exact=True, ‸", "scale=", "exact= best"),
    ("best.area(exact=‸", "best", "scale="),
    ("Circle(ra‸", "radius=", "self="),
    ("sorted(circles, ‸", "key= reverse=", ""),
    ("import ‸", "shapes json sys", "best main"),
    ("import json, os.‸", "path", "json"),
    ("import xml.dom.‸", "minidom", "etree"),
    ("from ‸", "shapes json", ""),
    ("from shapes ‸", "import", "json"),
    ("from shapes import Circle, ‸", "largest", "print"),
    ("from os.path import (‸", "join", "print"),
    ("from json import ‸", "dumps decoder", ""),
]


def test_completion(desk, main):
    offset = desk.texts[main].index("radius = best")
    for typed, offered, withheld in COMPLETIONS:
        line = typed.replace(CURSOR, "") + "\n    "
        desk.edit(main, offset, offset, line)
        names = desk.completions(main, typed + "\n    radius")
        assert set(offered.split()) <= names.keys() and not names.keys() & withheld.split(), typed
        desk.edit(main, offset, offset + len(line), "")
    for nothing in ["# ‸radius", '"rad‸ius"', "return 0.‸0", "def to‸tal", "def total(‸circles"]:
        assert desk.completions(main, nothing) == {}
    members = desk.completions(main, "best.‸area")
    assert list(members)[:2] == ["area", "radius"]
    assert members["area"].kind == types.CompletionItemKind.Method
    assert "Its area." in desk.ask("completionItem/resolve", members["area"]).documentation.value
    assert desk.problems(main) == []


def test_completion_of_fields_and_relative_imports(sandbox, desk):
    sandbox.write("pkg/__init__.py", "")
    sandbox.write("pkg/near.py", "value = 1\n")
    source = """
        from dataclasses import dataclass
        from . import 
        from .near import 

        @dataclass
        class Point:
            x: int
            y: int

        Point(1, 
    """  # noqa: W291
    uri = desk.show(source, "pkg/main.py")
    assert "near" in desk.completions(uri, "from . import ‸")
    assert "value" in desk.completions(uri, "from .near import ‸")
    assert [name for name in desk.completions(uri, "Point(1, ‸") if name.endswith("=")] == ["y="]


def test_quick_fixes(desk):
    uri = desk.show('total = 3\r\nprint("😀", totl)\r\n\r\ndef f() -> None:\r\n    eval("1")\r\n', "main.ppy")
    assert not desk.fixes(uri, types.Range(types.Position(0, 0), types.Position(0, 0)))
    first, _ = desk.fixes(uri)
    assert (first.kind, first.diagnostics[0].code) == ("quickfix", "E1101")
    apply(desk, uri, first)
    [second] = desk.fixes(uri)
    apply(desk, uri, second)
    assert desk.problems(uri) == []
    assert '"😀", total)' in desk.texts[uri] and not re.search("(?<!\r)\n", desk.texts[uri])


HALF_TYPED = [
    "x = text.",
    "x = len(text",
    "x = [1, (2,\n         3",
    "print(text., 1)",
    "x = 'open",
    '"""An open docstring',
    "if text",
    "if len(text\n        x = 1",
    "for c in",
    "else:",
    "try:",
    "try:\n        x = 1",
    "def inner(a,",
    "class",
    "@",
    "@staticmethod",
    "match text:",
    "x = 1)",
    "x = {1: ",
    "x = 1 if",
    "lambda",
    "        x = 1",
    "x = 1\nstray",
    "x = $ 1",
    "x = 1 \\ 2",
    "x = \0",
    "print 'a'\n    " * 40,
]


def test_the_rest_of_a_file_is_checked_around_a_syntax_error(desk):
    source = '''
        def before() -> int:
            return "a"

        def broken(text: str) -> int:
            size = len(text)
            HERE
            return size

        def after() -> int:
            """Has a docstring."""
            return broken(1)
    '''
    for typed in HALF_TYPED:
        uri = desk.show(textwrap.dedent(source).lstrip().replace("HERE", typed))
        with pytest.raises((SyntaxError, ValueError)) as raised:
            ast.parse(desk.texts[uri])
        problems = desk.problems(uri)
        assert [code for code, _ in problems] == ["E1001", "E1303", "E1305"], typed
        assert problems[0][1] == (getattr(raised.value, "lineno", None) or problems[0][1]), typed
        assert "size: int" in desk.hover(uri, "return ‸size"), typed


def test_a_broken_definition_causes_no_errors_where_it_is_used(desk):
    uri = desk.show("def add(a: int,\n    return a\n\nlimit 3\nprint(add(1, 2), limit, missing)\n")
    assert [code for code, _ in desk.problems(uri)] == ["E1001", "E1101"]


def test_a_statement_that_is_too_much_for_python(desk):
    uri = desk.show("x = 1\ny = " + "x + " * 100_000 + "x\nprint(missing)\n")
    assert desk.problems(uri)[-1] == ("E1101", 3)


def ask_everything(desk, uri, offset):
    where = {
        "text_document": types.TextDocumentIdentifier(uri),
        "position": position_in(desk.texts[uri], offset),
    }
    desk.ask("textDocument/completion", types.CompletionParams(**where))
    desk.ask("textDocument/hover", types.HoverParams(**where))
    desk.ask("textDocument/definition", types.DefinitionParams(**where))


def assert_agrees_with_python(desk, uri):
    try:
        ast.parse(desk.texts[uri])
    except SyntaxError:
        assert desk.problems(uri)[0][0] == "E1001", desk.texts[uri]
    else:
        desk.diagnostics(uri)


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
def test_typing_a_file_character_by_character(sandbox, desk):
    text = sandbox.write("unused.txt", SHAPES).read_text() + 'print(f"😀{largest([])!r:>{SIDES}}")\n'
    uri = desk.show("")
    for offset, character in enumerate(text):
        desk.edit(uri, offset, offset, character)
        assert_agrees_with_python(desk, uri)
        if not character.isalnum():
            ask_everything(desk, uri, offset + 1)
    assert desk.problems(uri) == []


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("rounds", [60, pytest.param(5000, marks=pytest.mark.long)])
def test_random_edits(desk, rounds):
    chance = random.Random(rounds)
    pieces = [
        *"()[]{}:.,'\"\\#@=*\n\t 😀",
        '"""',
        "\n    ",
        "def ",
        "class ",
        " lambda ",
        "f'{",
        "import ",
        "",
    ]
    for number in range(rounds):
        if number % 10 == 0:
            uri = desk.show(chance.choice([SHAPES, MAIN, BOXING]))
        start = chance.randrange(len(desk.texts[uri]))
        end = min(start + chance.choice([0, 1, 12]), len(desk.texts[uri]))
        desk.edit(uri, start, end, chance.choice(pieces))
        assert_agrees_with_python(desk, uri)
        ask_everything(desk, uri, start)


def labels(desk, uri):
    return [(hint.position.line + 1, hint.label.partition(":")[0]) for hint in desk.hints(uri)]


def test_the_specializers_facts(sandbox, desk):
    uri = desk.show(BOXING, on_disk=True)
    desk.wait_until(lambda: desk.refreshes == 1)
    assert labels(desk, uri) == [(8, "boxes"), (11, "stays Python")]
    assert "made on line 5" in desk.hints(uri)[0].tooltip and "`locals()`" in desk.hints(uri)[1].label
    assert "Hasten: native" in desk.hover(uri, ", ‸count(")
    assert "Hasten: mixed" in desk.hover(uri, "def ‸squares")
    assert "Hasten: stays Python" in desk.hover(uri, "def ‸peek")
    assert "Hasten: scalar" in desk.hover(uri, "append(‸i")
    assert "Hasten: native" in desk.hover(uri, "sum(‸found")
    assert "Hasten: object" in desk.hover(uri, "dumps(‸items")

    # They move with their lines, and go when their function changes.
    desk.edit(uri, 0, 0, "\n\n")
    desk.replace(uri, "print(", "\nprint(")
    assert labels(desk, uri) == [(10, "boxes"), (13, "stays Python")]
    assert "made on line 7" in desk.hints(uri)[0].tooltip
    desk.replace(uri, "len(locals())", "i")
    assert labels(desk, uri) == [(10, "boxes")]
    assert "Hasten" not in desk.hover(uri, "def ‸peek")
    desk.save(uri)
    desk.wait_until(lambda: desk.refreshes == 2)
    assert "Hasten: native" in desk.hover(uri, "def ‸peek")

    desk.replace(uri, "print(", "print((")
    desk.save(uri)
    desk.wait_until(lambda: desk.refreshes == 3)
    assert labels(desk, uri) == [(10, "boxes")]
    assert not (sandbox.directory / "ran").exists()


def test_an_editor_that_cannot_refresh_hints_gets_them_by_waiting(desks):
    desk = desks(abilities=types.ClientCapabilities())
    uri = desk.show(BOXING, on_disk=True)
    assert labels(desk, uri) == [(8, "boxes"), (11, "stays Python")]


def test_errors_that_only_the_compiler_finds_come_with_a_save(desk):
    source = """
        import hasten

        @hasten.native(require=True)
        def peek(n: int) -> int:
            return len(locals())

        print(peek(3))
    """
    uri = desk.show(source, on_disk=True)
    desk.wait_until(lambda: desk.problems(uri) == [("E1702", 3)])
    desk.edit(uri, 0, 0, "\n")
    assert desk.problems(uri) == [("E1702", 4)]
    desk.replace(uri, "len(locals())", "n")
    desk.save(uri)
    desk.wait_until(lambda: desk.refreshes == 2 and not desk.published[uri].diagnostics)


def test_a_library_is_seen_through_its_importer(sandbox, desk):
    sandbox.write("main.py", "import work\nprint(work.count(1000.0))\n")
    source = "def count(n):\n    while n > 1:\n        n /= 2\n    return n\n"
    uri = desk.show(source, "work.py", on_disk=True)
    desk.wait_until(lambda: desk.refreshes)
    assert "Compiled as `count(n: float) -> float`" in desk.hover(uri, "def ‸count")


def with_faulty_compiler(sandbox, fault):
    hook = f"""
        import os, sys, time

        def on_event(event, arguments):
            if event == "import" and arguments[0] == "hasten._compiler":
                os.write(1, b"noise")
                {fault}

        sys.addaudithook(on_event)
    """
    site = sandbox.write(".site/sitecustomize.py", hook).parent
    return {"PYTHONPATH": f"{site}:{sandbox.environment['PYTHONPATH']}"}


def test_a_compiler_that_crashes_costs_only_its_facts(sandbox, desks):
    desk = desks(env=with_faulty_compiler(sandbox, "os.kill(os.getpid(), 9)"))
    uri = desk.show(BOXING, on_disk=True)
    desk.wait_until(lambda: desk.logged)
    assert "main.py: it died: Killed" in desk.logged.pop()
    assert not desk.hints(uri) and "def peek" in desk.hover(uri, "def ‸peek")


def test_a_compiler_that_hangs_delays_nothing_and_is_ended(sandbox):
    desk = Desk(
        sandbox,
        env=with_faulty_compiler(sandbox, "open('.pid', 'w').write(str(os.getpid())); time.sleep(999)"),
    )
    uri = desk.show(BOXING, on_disk=True)
    record = sandbox.directory / ".pid"
    while not record.exists() or not record.read_text():
        desk.edit(uri, 0, 0, "\n")
        assert desk.problems(uri) == []
    assert "def peek" in desk.hover(uri, "def ‸peek")
    assert desk.quit() == 0
    assert not Path("/proc", record.read_text()).exists()


def test_the_study_of_editing(sandbox, monkeypatch):
    monkeypatch.setattr("os.environ", sandbox.environment)
    waits = editing.measure([sys.executable, str(LAUNCHER)], lines=60, repeat=1, timeout=TIMEOUT)
    assert len(waits.valid + waits.broken) == len(editing.TYPED)
    assert "Completion after a dot" in editing.markdown(waits)
