"""`hasten explain --html`."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from html.parser import HTMLParser

import pytest

LIBRARY = """
from fractions import Fraction

def triangle(n):
    total = 0
    for i in range(n):
        total += i
    return total

def outer(n):
    total = 0
    for i in range(n):
        for j in range(300):
            total += i * j % 7 + i // 3 + (j ^ i)
        print(Fraction(i, 3))
    return total

def nested(n):
    for i in range(n):
        for j in range(n):
            locals()
"""
MAIN = """
import lib

print(lib.triangle(1234), lib.outer(5), lib.nested(2))
"""


@dataclass
class Element:
    tag: str
    attributes: dict
    children: list = field(default_factory=list)

    @property
    def text(self):
        return "".join(child if isinstance(child, str) else child.text for child in self.children)

    @property
    def classes(self):
        return self.attributes.get("class", "").split()

    def all(self, name=None):
        """The descendants with this tag or class."""
        found = []
        for child in self.children:
            if isinstance(child, Element):
                found += [child] * (name in [None, child.tag, *child.classes]) + child.all(name)
        return found

    def by_id(self, name):
        (found,) = [each for each in self.all() if each.attributes.get("id") == name]
        return found

    def card(self, name):
        (found,) = [each for each in self.all("card") if each.all("h3")[0].text == name]
        return found

    def source(self):
        return [line.all("code")[0].text for line in self.all("line") if "id" in line.attributes]


class Parser(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.open = [Element("", {})]
        self.feed(text)
        assert len(self.open) == 1

    def handle_starttag(self, tag, attrs):
        self.open[-1].children.append(element := Element(tag, dict(attrs)))
        if tag != "meta":
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        self.open[-1].children.append(data)


def page_of(sandbox, file, *flags):
    result = sandbox.hasten("explain", "--html", "page.html", file, *flags)
    assert result.status == 0, result.stderr
    return Parser((sandbox.directory / "page.html").read_text("utf-8")).open[0]


@pytest.fixture(autouse=True)
def program(sandbox):
    sandbox.write("lib.py", LIBRARY)
    sandbox.write("main.py", MAIN)


def test_every_module_is_shaded_and_explained(sandbox):
    page = page_of(sandbox, "main.py")
    assert [module.source() for module in page.all("module")] == [
        MAIN.splitlines()[1:],
        LIBRARY.splitlines()[1:],
    ]
    for name, line, status in [("triangle", 6, "native"), ("outer", 13, "mixed"), ("nested", 18, "python")]:
        assert page.by_id(f"m1-L{line}").classes == ["line", status]
        assert page.card(name).all("badge")[0].text == status
    assert ["total", "int", "scalar"] in [
        [cell.text for cell in row.all()] for row in page.card("triangle").all("tr")
    ]
    slow = page.by_id("m1-L14")
    assert "slow" in slow.classes
    assert "Fraction(i, 3)" in slow.all("mark")[0].text
    assert "is done by CPython" in slow.text
    assert "Help: keep it out of hot loops" in slow.text
    assert [link.attributes["href"] for link in page.all("findings")[0].all("a")] == ["#m1-L20", "#m1-L14"]
    assert [word.text for word in page.by_id("m1-L5").all("k")] == ["for", "in"]


def test_the_page_stands_alone(sandbox):
    page = page_of(sandbox, "main.py")
    ids = [each.attributes["id"] for each in page.all() if "id" in each.attributes]
    assert len(ids) == len(set(ids))
    assert {each.attributes["href"] for each in page.all() if "href" in each.attributes} <= {
        f"#{each}" for each in ids
    }
    assert not [each for each in page.all() if "src" in each.attributes]
    assert not re.search(r"url\(|@import|//", page.all("style")[0].text + page.all("script")[0].text)


def test_a_library_is_seen_through_its_user(sandbox):
    sandbox.write("copy/lib.py", LIBRARY)
    sandbox.write("copy/main.py", MAIN)
    page = page_of(sandbox, "lib.py")
    assert "As main.py uses it" in page.by_id("summary").text
    assert page.by_id("m0-L6").classes == ["line", "native"]


def test_a_profile_gives_counts_and_the_order(sandbox):
    sandbox.hasten("run", "--profile", "main.py")
    file = sandbox.directory / "main.hprof"
    profile = json.loads(file.read_text())
    for function in profile["functions"].values():
        for line in function["lines"].values():
            line["seconds"] = 0
    profile["functions"]["lib:outer"]["lines"]["5"]["seconds"] = 1.5
    profile["functions"]["lib:triangle"]["lines"]["3"]["seconds"] = 0.5
    file.write_text(json.dumps(profile))

    def figures(page, line):
        return [page.by_id(f"m1-L{line}").all(name)[0].text for name in ["count", "time"]]

    page = page_of(sandbox, "main.py", "--pgo", file)
    assert (figures(page, 6), figures(page, 14)) == (["1,234", "500 ms"], ["5", "1.50 s"])
    assert "1 call · 1.50 s · 75%" in page.card("outer").text
    assert page.all("findings")[0].all("a")[0].attributes["href"] == "#m1-L14"

    # Both move down a line, and one changes.
    sandbox.write("lib.py", "# New.\n" + LIBRARY[1:].replace("range(300)", "range(301)"))
    page = page_of(sandbox, "main.py", "--pgo", file)
    assert (figures(page, 7), figures(page, 15)) == (["1,234", "500 ms"], ["", ""])
    assert "changed since it was profiled" in page.card("outer").text
    assert "500 ms in 1 run" in page.by_id("summary").text

    sandbox.write("lib.py", LIBRARY.replace("        total += i\n", "        # New.\n        total += i\n"))
    page = page_of(sandbox, "main.py", "--pgo", file)
    assert figures(page, 6) == figures(page, 7) == ["", ""]
    assert "its lines have moved" in page.card("triangle").text


MARKUP = """\
def größe(名, b="</script><img src=x onerror=alert(1)>"):  # <!-- &amp; `{0}`
\tfor i in range(3):
\t\tprint("é" * i, {'"><b>': 名}['"><b>'].upper(), f"{b!r:>{i}} <i>", '''😀
</style></code>''')
größe("ü")
"""


@pytest.mark.parametrize("name", ["<img src=x> \"a' &amp; {0}`.py", os.fsdecode(b"caf\xe9.py")])
def test_the_users_text_stays_text(sandbox, name):
    sandbox.write(name, MARKUP.encode())
    page = page_of(sandbox, name, "--compile-all")
    assert page.source() == MARKUP.splitlines()
    assert page.all("h1")[0].text == os.fsencode(name).decode(errors="replace")
    assert (len(page.all("script")), len(page.all("style")), page.all("img")) == (1, 1, [])
    assert page.by_id("m0-L3").all("s")[0].text == '"é"'
    assert page.card("größe").all("summary")[0].text.startswith("(名: str")


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (b"", []),
        (b"# coding: latin-1\r\nx = '\xe9'\ry = 1", ["# coding: latin-1", "x = 'é'", "y = 1"]),
        (b"\xef\xbb\xbfx = 1\n", ["x = 1"]),
        ("x = 1  # \u202e\x1b\n\f\n".encode(), ["x = 1  # \\u202e\\u001b", "\\u000c"]),
    ],
)
def test_encodings_and_hidden_characters(sandbox, content, lines):
    sandbox.write("odd.py", content)
    assert page_of(sandbox, "odd.py").source() == lines


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("lib.py main.py", "lib.py is Python source"),
        ("link main.py", "would overwrite link"),
        ("page.html main.py:3", "explains a whole file"),
        ("page.html triangle", "explains a whole file"),
        ("page.html missing.py", "cannot read missing.py"),
        ("missing/page.html main.py", "cannot write missing/page.html"),
    ],
)
def test_refusals(sandbox, words, message):
    (sandbox.directory / "link").symlink_to("lib.py")
    result = sandbox.hasten("explain", "--html", *words.split())
    assert (result.status, result.stdout) == (2, "")
    assert message in result.stderr
    assert (sandbox.directory / "lib.py").read_text() == LIBRARY[1:]


PROBE = """<script>
const seen = [];
for (const key of "nnnp") {
  dispatchEvent(new KeyboardEvent("keydown", { key }));
  seen.push(document.activeElement.id);
}
const colour = () => getComputedStyle(document.body).backgroundColor, before = colour();
byId("theme").click();
byId("types").click();
const root = document.documentElement;
seen.push(colour() != before, !document.querySelector(".card details:not([open])"));
seen.push(root.scrollWidth <= root.clientWidth);
document.title = seen.join(" ");
</script>"""


@pytest.mark.long
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_in_a_browser(sandbox):
    page_of(sandbox, "main.py")
    file = sandbox.directory / "page.html"
    file.write_text(file.read_text("utf-8").replace("</body>", PROBE + "</body>"), "utf-8")
    flags = [
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--window-size=500,800",
        "--dump-dom",
    ]
    command = ["chromium", *flags, f"--user-data-dir={sandbox.base / 'browser'}", file.as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=200, check=True).stdout
    assert "<title>m1-L14 m1-L20 m1-L14 m1-L20 true true true</title>" in shown
