"""What `json`, `re` and `argparse` give keeps a type, and does not box the computation behind it."""

import pytest

from cases import check_cases
from operations import escapes


def types_of(result, name):
    (instance,) = result.function(name)["instances"]
    return {variable["name"]: variable["type"] for variable in instance["variables"]}


def test_a_table_computed_from_json_holds_only_numbers(sandbox):
    result = sandbox.compare("""
        import argparse, json

        def solve(size, weights, values):
            best = [0] * (size + 1)
            for weight, value in zip(weights, values):
                for room in range(size, weight - 1, -1):
                    best[room] = max(best[room], best[room - weight] + value)
            return best[size]

        parser = argparse.ArgumentParser()
        parser.add_argument("--size", type=int, default=50)
        size = parser.parse_args().size
        for text in ["5, 6, 20", "5.5, true, 1e30", "1, NaN, 100000000000000000000", '1, "2", 3', "null"]:
            try:
                print(solve(size, json.loads("[3, 7, 11]"), json.loads(f"[{text}]")))
            except TypeError as error:
                print(error)
    """)
    types = types_of(result, "solve")
    assert (types["size"], types["best"]) == ("int", "list[int | float]")
    assert escapes(result) == []


def test_nodes_and_globals_that_hold_json_stay_native(sandbox):
    result = sandbox.compare("""
        import json

        class Node:
            def __init__(self, label, weight):
                self.label, self.weight, self.links = label, weight, []

        spec = json.loads('{"count": 3, "nodes": [["a", 1], ["b", 2.5], ["c", 4]], "rounds": 20}')
        nodes = [None] * spec["count"]
        for i, (label, weight) in enumerate(spec["nodes"]):
            nodes[i] = Node(label, weight)
        for i, node in enumerate(nodes):
            node.links.append(nodes[i - 1])

        def spread():
            for node in nodes:
                for other in node.links:
                    node.weight = node.weight * 0.5 + other.weight / 3

        for _ in range(spec["rounds"]):
            spread()
        print([(node.label.upper(), node.weight) for node in nodes])
    """)
    assert result.function("spread")["status"] == "native"
    assert escapes(result) == []


TOO_LARGE = "Python int too large to convert to C ssize_t"
NO_INDEX = "cannot fit 'int' into an index-sized integer"
VALUES = """[0, 3, -2, 2.5, true, null, "ab", "%s", [1, 2], [], {"k": 1}, 1e308, NaN, 36893488147419103232]"""


@pytest.mark.parametrize("source", ["json.loads(TEXT)", "ast.literal_eval(repr(json.loads(TEXT)[:-2]))"])
def test_every_operator_on_every_kind_of_value(sandbox, source):
    operators = ["+", "-", "*", "/", "//", "%", "&", "|", ">>", "<", "==", ">="]
    shapes = ["x {} y", "3 {} y", "x {} 0.5", "True {} y"]
    expressions = [shape.format(operator) for operator in operators for shape in shapes]
    expressions += ["-x", "abs(x)", "[7] * x if x != y else 0", "[4, 5, 6][x]", "round(x)", "math.floor(x)"]
    expressions += [
        "int(x)",
        "float(x)",
        "x[0]",
        "x[y]",
        "list(range(x))[:3] if x != 2**65 else 0",
    ]
    functions = "".join(f"def f{i}(x, y):\n    return {text}\n" for i, text in enumerate(expressions))
    calls = "".join(f"        show(lambda: f{i}(x, y))\n" for i in range(len(expressions)))
    program = f"""import ast, json, math
TEXT = {VALUES!r}
{functions}
def show(compute):
    try:
        print(compute())
    except (TypeError, ValueError, ArithmeticError, LookupError) as error:
        # CPython 3.15 words this one differently once it has specialized a repetition.
        print(type(error).__name__, str(error).replace({TOO_LARGE!r}, {NO_INDEX!r}))
values = {source}
for x in values:
    for y in values:
{calls}"""
    result = sandbox.compare(program, "--compile-all", "-O0")
    assert result.status == 0, result.stderr
    assert result.function("f0")["status"] != "python"


def test_json_that_is_given_other_values_is_not_taken_for_plain(sandbox):
    result = sandbox.compare(
        """
        import json, operator
        from fractions import Fraction

        def total(items):
            result = 0
            for item in items:
                result += item
            return result

        def direct():
            data = json.loads('{"items": [1, 2]}')
            data["items"].append(Fraction(1, 3))
            return total(data["items"])

        def through_an_alias(flag):
            data = json.loads("[1, 2]")
            alias = data if flag else bytearray(b"x").split()
            alias.append(1j)
            return total(data)

        def through_a_library():
            data = json.loads("[[1, 2]]")
            operator.setitem(max(data), 0, Fraction(1, 7))
            return total(data[0])

        def through_a_special_name():
            data = json.loads("[1, 2]")
            data.__iadd__([Fraction(1, 9)])
            return total(data)

        def through_a_power():
            data = json.loads("[-8, 0.5]")
            data.append(data[0] ** data[1])
            return total(data)

        def through_a_hook():
            return total(json.loads("[1.5, 2]", parse_float=Fraction))

        print(direct(), through_an_alias(True), through_a_library(), through_a_special_name())
        print(through_a_power(), through_a_hook())
        """,
        "--compile-all",
        "-O0",
    )
    assert result.function("total")["status"] != "python"


def test_globals_that_hold_objects_finalize_them_when_cpython_does(sandbox):
    result = sandbox.compare("""
        import atexit

        class Noisy:
            def __init__(self, name):
                self.name = name
            def __del__(self):
                print("dropped", self.name)

        def count():
            total = 0
            for _ in range(100):
                for number, item in held:
                    total += number
            return total

        atexit.register(print, "exiting")
        for turn in range(3):
            held = [(turn, Noisy(turn))]
            print("made", count())
        for turn in range(4):
            mixed = Noisy("mixed") if turn == 1 else turn
            print("turn", turn)
    """)
    assert result.function("count")["status"] == "native"
    assert escapes(result) == []


OPTIONS = """
    import argparse

    def parse():
        parser = argparse.ArgumentParser(description="test", prog="test")
        parser.add_argument("name")
        parser.add_argument("depth", type=int, nargs="?", default="7")
        parser.add_argument("-n", "--row-count", type=int, default=3, choices=range(10), help="rows")
        parser.add_argument("--rate", type=float, default=1)
        parser.add_argument("--limit", type=int)
        parser.add_argument("-s", type=int, required=True, dest="seed")
        parser.add_argument("--level", type=int, nargs="?", const=2, default=0)
        parser.add_argument("--sizes", type=int, nargs="+", default=[1])
        group = parser.add_mutually_exclusive_group()
        group.add_argument("-v", action="count", default=0)
        group.add_argument("--quiet", action="store_true")
        return parser.parse_args()

    def main(args):
        name, depth, rows, rate, limit = args.name, args.depth, args.row_count, args.rate, args.limit
        seed, level, sizes, loud, quiet = args.seed, args.level, args.sizes, args.v, args.quiet
        grid = [[seed] * rows for _ in range(depth)]
        print(name, grid, rate, limit, level, sizes, loud, quiet, args)

    main(parse())
"""


@pytest.mark.parametrize(
    "words",
    ["a -s 1", "a 2 -s 1 -n 2 --rate nan --limit 99999999999999999999 --level --sizes 1 2 -vv", "a", "-h"],
)
def test_options_have_their_declared_types(sandbox, words):
    result = sandbox.compare(OPTIONS, "--compile-all", args=words.split())
    types = types_of(result, "main")
    assert {
        name: types[name] for name in "name depth rows rate limit seed level loud quiet grid".split()
    } == {
        "name": "str",
        "depth": "int",
        "rows": "int",
        "rate": "int | float",
        "limit": "int | None",
        "seed": "int",
        "level": "int",
        "loud": "int",
        "quiet": "bool",
        "grid": "list[list[int]]",
    }


def test_options_that_are_changed_behind_their_declarations(sandbox):
    change = [
        'parser.set_defaults(n="x".split())',
        'parser.add_argument("--m", dest="n", type=complex)',
        'parser.add_argument("--m", dest="n", action=Sets)',
        'parser.add_argument("--" + str(len(__name__)), dest=chr(110), default=0.5)',
        'action = parser.add_argument("--m", type=int); action.dest = "n"; action.type = float',
    ]
    after = ["args.n = 1.5", 'vars(args)["n"] = None', 'parser.parse_args(["--m", "2"], args)']
    cases = [(text, "pass") for text in change] + [("pass", text) for text in after[:2]]
    cases.append((change[1], after[2]))
    functions = "".join(
        f"""
def case_{i}():
    parser = argparse.ArgumentParser()
    parser.add_argument("--n", type=int, default=1)
    {before}
    args = parser.parse_known_args(["--m", "4"])[0]
    {later}
    return args.n
"""
        for i, (before, later) in enumerate(cases)
    )
    head = "import argparse\nclass Sets(argparse.Action):\n def __call__(self, p, ns, *_): ns.n = ()\n"
    check_cases(sandbox, head + functions, may_box=True)


def test_matches_have_the_types_of_their_pattern(sandbox):
    result = check_cases(
        sandbox,
        r'''
        import re

        WORD = re.compile(r"[a-z(]+")
        PAIR = re.compile(r"(?P<key>\w+)=(\d+)?(?:;|\()", re.I)
        VERBOSE = re.compile(r"""(a) # not (a group)
            (b)""", re.X)

        def case_words():
            counts = {}
            for word in WORD.findall("a (b a"):
                counts[word] = counts.get(word, 0) + 1
            return counts

        def case_groups():
            pairs = PAIR.findall("a=1;b=(")
            found = PAIR.match("b=;")
            key, digits = found.groups()
            whole, span, start = found.group(), found.span(2), found.start()
            return pairs, key, digits, whole, span, start, found["key"], found.group(1, 2), found.lastgroup

        def case_counting():
            return (
                re.findall(r"(a)?(?(1)b|c)", "abc"), re.findall(r"[](]\((x)(?=y)", "((xy"),
                re.findall(r"[^]()](.)(.)", "abc"), VERBOSE.findall("ab"), re.findall(rb"(\d)(x)?", b"12x"),
            )

        def case_pieces():
            pieces, kept = re.split(r",\s*", "a, b,c"), re.split(r"(,)|;", "a,b;c")
            text = WORD.sub("-", "ab 1") + re.sub("a", "", "banana")
            return pieces, kept, text, [m.end() for m in WORD.finditer("ab cd")], WORD.search("1")

        def case_real_objects():
            found = re.search("b", "abc")
            return found, isinstance(found, re.Match), found.string, WORD.pattern, WORD is WORD, found.re

        def case_errors():
            try:
                return WORD.match("1").group()
            except AttributeError as error:
                return str(error)
        ''',
    )
    assert types_of(result, "case_words")["word"] == "str"
    groups = types_of(result, "case_groups")
    assert (groups["pairs"], groups["key"], groups["whole"]) == ("list[tuple[str, str]]", "str | None", "str")
    assert types_of(result, "case_pieces")["pieces"] == "list[str]"


def test_a_generator_that_reads_a_file_is_native_and_closes_it(sandbox):
    sandbox.write("points.txt", "1 2\n3 4\nx y\n")
    result = sandbox.compare(
        """
        from dataclasses import dataclass

        @dataclass
        class Point:
            x: int
            y: int

        def points(seen):
            with open("points.txt") as file:
                seen.append(lambda: file.closed)
                for line in file:
                    yield Point(*map(int, line.split()))

        def main():
            seen = []
            for point in points(seen):
                print(point, seen[-1]())
                break
            print("after break", seen[-1]())
            source = points(seen)
            print(next(source), seen[-1]())
            source.close()
            print("after close", seen[-1]())
            source = points(seen)
            next(source)
            source = None
            print("after drop", seen[-1]())
            try:
                print(sum(point.x for point in points(seen)))
            except ValueError as error:
                print(error, seen[-1]())

        main()
        """,
        "--compile-all",
        python_flags=["-X", "dev"],
    )
    assert result.function("points")["status"] != "python"
    assert [remark for remark in escapes(result) if "Point" in remark or "generator" in remark] == []
