"""Small programs for what CPython's own tests, random programs and reviews have found."""

import pytest

PROGRAMS = {
    "the keys of a table are not hashed again": """
        class Key:
            def __init__(self, n): self.n = n
            def __hash__(self): print("hash", self.n); return self.n * 5
        def f():
            keys = {Key(n): n for n in range(4)}
            for made in dict.fromkeys(keys), dict.fromkeys(set(keys), 1), dict.fromkeys(frozenset(keys)):
                print([(key.n, value) for key, value in made.items()])
            real = json.JSONDecoder(object_hook=lambda _: {Key(7), Key(8)}).decode("{}")
            print(len(dict.fromkeys(real)))
        import json
        f()
        """,
    "an exception thrown into a generator expression marks its element": """
        import traceback
        def f(d):
            running = (e // d for e in range(4))
            next(running)
            running.throw(KeyError(1))
        try:
            f(1)
        except KeyError:
            traceback.print_exc()
        """,
    "groupby does not go on with a source that has ended": """
        from itertools import groupby, takewhile
        def f():
            source = iter([5, 2, 4, 6])
            print([list(group) for _, group in groupby(takewhile(lambda e: e & 1, source))], list(source))
        f()
        """,
    "a subclass of str that a method returns is passed on": """
        from enum import StrEnum
        class Kind(StrEnum):
            A = "a"
        class Token:
            def __init__(self, kind): self.kind = kind
            def __str__(self): return self.kind
            def __repr__(self): return self.kind
        def f(token):
            print([str(token), repr(token), format(token), f"{token}"])
            print(f"{token}{token!r:>3}", [token], token)
        f(Token(Kind.A))
        """,
    "argparse fills a class": """
        import argparse
        class Config:
            n = 3
        def f():
            return sum(i for i in range(Config.n))
        parser = argparse.ArgumentParser()
        parser.add_argument("--n", type=int)
        parser.parse_args(["--n", "10"], namespace=Config)
        print(f())
        """,
    "a dataclass uses the hash of its module": """
        from dataclasses import dataclass
        def hash(fields): return 7
        @dataclass(frozen=True)
        class Point:
            x: int
        def f():
            return [Point(i).__hash__() for i in range(2)]
        print(f())
        """,
    "copyreg changes a copy": """
        import copy, copyreg
        class Point:
            def __init__(self, x): self.x = x
        copyreg.pickle(Point, lambda point: (Point, (99,)))
        def f():
            point = Point(0)
            point.x += 1
            print(copy.copy(point).x, copy.deepcopy(point).x)
        f()
        """,
    "eval is given None for its globals": """
        rate = 3
        def calculate(text, names=None):
            return eval(text, names)
        def f():
            return sum(i * rate for i in range(5))
        print(f(), calculate("rate + 1"))
        """,
    "gettext installs a builtin": """
        import gettext
        gettext.install("none", names=["ngettext"])
        try:
            ngettext
        except NameError:
            ngettext = max
        def f():
            return ngettext("one", "many", 2)
        print(f())
        """,
    "count starts at an int or a float": """
        from itertools import count, islice
        def f(starts):
            return [list(islice(count(start), 3)) for start in starts]
        print(f([1, 2.5]))
        """,
    "the sum of nothing is its start": """
        from collections import UserList
        def f(rows):
            start = [0]
            sum(rows, start).append(1)
            return start
        print(f(UserList()))
        """,
    "a member of a C module under another name": """
        import sys
        def f():
            return sys.__excepthook__.__name__, sys.__displayhook__.__name__, IOError.__name__
        print(f())
        """,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_regression(sandbox, name):
    result = sandbox.compare(PROGRAMS[name], "--compile-all", "-O0")
    assert result.status == 0
    assert result.function("f")["status"] != "python"
    assert result.native_entries > 0


def test_a_store_to_a_cell_is_seen(sandbox):
    result = sandbox.compare(
        """
        def cells():
            n = 1
            def f(): return n
            def g(): return n
            f.__closure__[0].cell_contents = 7
            print(f(), g(), n)
        cells()
        """,
        "--compile-all",
    )
    assert "cell_contents" in result.function("cells")["reason"]


SCALED = """
    scale = 2
    def total(n):
        return sum(i * scale for i in range(n))
    def set_scale(value):
        global scale
        scale = value
    """
PACKAGES = {
    "a package stores into its submodule": {
        "pkg/__init__.py": "from .core import total\ndef change(): core.scale = 0.5",
    },
    "a package calls its submodule": {
        "pkg/__init__.py": "from .core import total\ndef change(): core.set_scale(0.5)",
    },
    "text from a file imports a module": {
        "pkg/__init__.py": "from .core import total\ndef change(): exec(open('settings').read(), {})",
        "settings": "from pkg import core\ncore.scale = 0.5",
    },
    "a module is passed along many imports": {
        "pkg/__init__.py": "from .core import total\nfrom m11 import change",
        "m11.py": "from m10 import held\ndef change(): held.scale = 0.5",
        **{f"m{k}.py": f"from m{k - 1} import held" for k in range(1, 11)},
        "m0.py": "import pkg.core as held",
    },
    "star imports go round in circles": {
        "pkg/__init__.py": "from .core import *\n" + "".join(f"from .m{k} import *\n" for k in range(12)),
        **{f"pkg/m{k}.py": "from pkg import *\ndef change(): set_scale(0.5)" for k in range(12)},
    },
    "a computed __all__ imports a submodule": {
        "pkg/__init__.py": "from .core import total\nfrom plugins import *\ndef change(): pass",
        "plugins/__init__.py": "__all__ = []\n__all__ += ['half']",
        "plugins/half.py": "from pkg import core\ncore.scale = 0.5",
    },
}


@pytest.mark.parametrize("name", PACKAGES)
def test_a_submodule_is_reached_with_no_import_of_its_name(sandbox, name):
    for path, text in ({"pkg/core.py": SCALED} | PACKAGES[name]).items():
        sandbox.write(path, text)
    main = "from pkg import total, change\nfor _ in range(2):\n    print(total(10))\n    change()"
    result = sandbox.compare(main, "--compile-all", "-O0")
    assert result.stdout.endswith("22.5\n")
    assert result.function("total")["status"] != "python"
    assert result.native_entries > 0


def test_tuples_spread_among_other_arguments_keep_their_types(sandbox):
    result = sandbox.compare(
        """
        def mix(count, scale, words, *rest):
            return [word * count for word in words], scale * 2, rest
        def noisy(value):
            print("evaluated", value)
            return value
        def main():
            pair = 0.5, ["a"]
            print(mix(2, *pair), mix(*(3,), *pair, None))
            for more in [1], "ab", (1, 2.0), range(2), iter([7]), {4: 5}, None, 3:
                try:
                    print(noisy(0), *more, noisy(1), *(8, 9))
                except TypeError as error:
                    print(error)
        main()
        """,
        "--compile-all",
    )
    assert result.function("mix")["instances"][0]["signature"].startswith(
        "(count: int, scale: float, words: list[str]"
    )


def test_a_name_means_the_builtin_until_an_open_program_imports_it(sandbox):
    source = """
        import elftools
        def f(n):
            return [pow(i, 2) for i in range(n)]
        print(f(3))
        from math import pow
        print(f(3))
        """
    assert sandbox.compare(source, "--compile-all").native_entries > 0
