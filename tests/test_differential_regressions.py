"""Small programs for what CPython's own tests have found."""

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
