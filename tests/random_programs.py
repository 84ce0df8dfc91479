"""Writes random programs that always end, for comparing Hasten with CPython.

A variable's name gives its type, so most operations succeed. Only one factor of a product may vary unless a
mask or modulus follows, which keeps ints from growing faster than the count of steps.
"""

import random
import re

EDGES = [0, 1, 2, 3, 5, 7, 255, 256, 10**9 + 7, 6364136223846793005] + [
    2**bits + offset for bits in (31, 32, 48, 53, 61, 62, 63, 64, 126, 127) for offset in (-1, 0, 1)
]
MASKS = [2**bits - 1 for bits in (1, 8, 31, 32, 62, 63, 64, 64, 64, 65, 127)]
MODULI = [3, 1000, 10**9 + 7, 2**32, 2**61 - 1, 2**63, 2**63 - 25, 2**64, 2**64 - 59, 2**89 - 1, -7, -(2**63)]

# In a rule, `{name}` expands that symbol. `3*` before an alternative is its weight. A recursive rule
# ends with its first alternative.
GRAMMAR = {
    "i": "a ¦ b ¦ c ¦ d",
    "x": "x ¦ y",
    "u": "u ¦ v",
    "xs": "xs ¦ ys",
    "small": "0 ¦ 1 ¦ 2 ¦ 3 ¦ -1 ¦ -2 ¦ 5",
    "count": "3 ¦ 2 ¦ 4 ¦ n ¦ n ¦ {i} % 4",
    "shift": "1 ¦ 7 ¦ 13 ¦ 31 ¦ 32 ¦ 33 ¦ 62 ¦ 63 ¦ 64 ¦ 65 ¦ 127 ¦ ({i} & 63) ¦ ({i} % 130) ¦ n",
    "index": "6*0 ¦ 6*-1 ¦ 1 ¦ -2 ¦ {i} % 2 ¦ n - 3",
    "order": "< ¦ <= ¦ > ¦ >= ¦ == ¦ !=",
    "atom": "8*{i} ¦ 2*{edge} ¦ (-{edge}) ¦ 2*({small}) ¦ n",
    "int": """10*{atom} ¦ 3*({int} + {int}) ¦ 3*({int} - {int}) ¦ 2*({int} * {edge}) ¦ ({int} * {small})
        ¦ 3*({product} & {mask}) ¦ 3*({product} % {modulus}) ¦ ({int} // {modulus}) ¦ ({int} // ({int} | 1))
        ¦ ({int} % ({int} or 3)) ¦ ({int} & {int}) ¦ ({int} | {int}) ¦ 2*({int} ^ {int}) ¦ ({int} << {shift})
        ¦ 2*({int} >> {shift}) ¦ (-{int}) ¦ (~{int}) ¦ abs({int}) ¦ min({int}, {int}) ¦ max({int}, {int})
        ¦ ({int} if {test} else {int}) ¦ ({int} + ({test})) ¦ 6*{more_int}""",
    "product": """{int} ¦ 2*({int} * {int}) ¦ ({int} * {int} + {int}) ¦ ({product} ^ {product})
        ¦ ({product} << {shift}) ¦ ({i} ** 2)""",
    "test": """5*{atom} {order} {atom} ¦ 3*{int} {order} {int} ¦ {i} & 1 == 0 ¦ (not {i})
        ¦ {atom} {order} {i} {order} {atom} ¦ ({test} and {test}) ¦ ({test} or {test}) ¦ 4*{more_test}""",
    "simple": """5*{i} = {int} ¦ {i} += {int} ¦ {i} -= {atom} ¦ {i} ^= {int} ¦ {i}, {i} = {int}, {int}
        ¦ 2*digest = (digest * 31 + {int}) % 1000003""",
    "iterable": """4*range({count}) ¦ range({count}, -1, -1) ¦ range({count}, 9, 3) ¦ ({atom}, {atom})
        ¦ range(2**63 - 2, 2**63 + 1) ¦ range(2**62 + 1, 2**62 - 3, -2)""",
    "more_int": "{atom} ¦ divmod({int}, {modulus})[{index}] ¦ ({i}).bit_length() ¦ pow({int}, 5, {modulus})",
    "more_test": "{i} > 0",
    "float": """5*{x} ¦ 0.5 ¦ -0.0 ¦ 1e18 ¦ ({float} + {float}) ¦ ({float} - {atom}) ¦ ({float} * {float})
        ¦ ({atom} / {modulus}) ¦ float({atom}) ¦ ({float} // 3) ¦ ({float} % -2.5) ¦ abs({float})
        ¦ max({float}, {float})""",
    "any": """4*{u} ¦ 3*{int} ¦ 2*{float} ¦ 2*None ¦ ({test}) ¦ 'k' ¦ 'word' ¦ ({atom}, {any})
        ¦ ({u} or {any}) ¦ ({u} and {any}) ¦ ({any} if {test} else {any})""",
    "number": "{i} ¦ {x} ¦ w ¦ w ¦ True ¦ ({number} + {number}) ¦ ({number} * 3) ¦ min({number}, {number})",
    "row": "3*{xs} ¦ 2*g[{index}]",
    "list": """3*{row} ¦ 2*[{int}, {int}] ¦ [{atom}] * 3 ¦ {row}[:] ¦ {row}[::-1] ¦ ({row} + {row})[:6]
        ¦ [{over_e} for e in {row}] ¦ [e for e in {iterable} if e != {atom}] + [1] ¦ sorted({row})
        ¦ list({row}) ¦ ({list} if {test} else {list})""",
    "pair": "p ¦ 2*({int}, {int}) ¦ p[::-1] ¦ divmod({int}, {modulus}) ¦ max(p, ({atom}, {atom}))",
    "tuple": "4*{pair} ¦ ({pair} + {pair})[1:3] ¦ ({pair} if {test} else {pair}) ¦ tuple({row}[:1] * 2)",
    "text": """3*s ¦ 'a' ¦ 'é€' ¦ s[{index}] ¦ ss[{index}] ¦ chr({i} % 300 + 32) ¦ ({text} + {text}) ¦ s[::-1]
        ¦ str({i} % 1000) ¦ ''.join(ss)[:5] ¦ max({text}, {text}) ¦ ({text} if {test} else {text})""",
    "span": """3*range({near}) ¦ 2*range({near}, {near}) ¦ range({near}, {near}, -1)
        ¦ range({near}, {near}, 2)
        ¦ range(len({array})) ¦ range(1, len({array}) - 1) ¦ range({near}, {near}, {i} % 5 - 2 or 1)""",
    "near": "n ¦ n + 3 ¦ 0 ¦ 1 ¦ 8 ¦ -1 ¦ {i} % 10 ¦ {i} % 13 - 4",
    "array": "3*left ¦ 3*right ¦ square[j] ¦ square[j - 1] ¦ square[n]",
    "place": """6*{array}[i] ¦ 2*{array}[i - 1] ¦ {array}[i + 1] ¦ {array}[i + j] ¦ {array}[n - i]
        ¦ {array}[-i]
        ¦ {array}[2 * i] ¦ {array}[j] ¦ square[i][j] ¦ {array}[i + {i}] ¦ {array}[{array}[i] & 7]""",
    "step": """3*{place} = {place} + {atom} ¦ {place} += {place} & {mask} ¦ {i} += {place} ¦ {place} = i
        ¦ {place}, {place} = {place}, {place} ¦ {place} = {place} * {place} % {modulus} ¦ 2*{step}; {step}
        ¦ {i} ^= {place} if {place} {order} {atom} else i ¦ left, right = right, left ¦ square[j] = {array}
        ¦ right[i:] = [i, j][:n - 2]""",
    "node": """5*o ¦ 3*q ¦ 2*nodes[{index}] ¦ (o.next or q) ¦ 2*Node@({int}) ¦ Leaf@({atom}, {row})
        ¦ Node@({atom}, {node}) ¦ {node}.last(3) ¦ ({node} if {test} else {node})""",
    "z": "u ¦ v ¦ z ¦ z ¦ stash@",
    "leaf": """8*{z} ¦ 0 ¦ 1 ¦ -2 ¦ n ¦ 2.5 ¦ None ¦ True ¦ 'a' ¦ 'bc' ¦ b'xy' ¦ () ¦ [] ¦ xs ¦ g ¦ p ¦ ps ¦ s
        ¦ range(n) ¦ bytearray(2)""",
    "wild": """8*{leaf} ¦ 3*[{wild}] ¦ 2*[{wild}, {wild}] ¦ 3*({wild}, {wild}) ¦ ({wild},) ¦ ({wild} + {wild})
        ¦ ({wild} {operator} {wild}) ¦ ({wild} * {small}) ¦ ({wild} {order} {wild}) ¦ ({wild} in {z})
        ¦ 3*{z}[{index}] ¦ {z}[{leaf}] ¦ {z}[{small}:] ¦ {z}[::{small}] ¦ (-{z}) ¦ (not {wild})
        ¦ 2*({wild} or {wild}) ¦ ({wild} and {wild}) ¦ 2*({wild} if {test} else {wild}) ¦ 3*{builtin}({wild})
        ¦ min({wild}, {wild}) ¦ [e for e in {z}] ¦ [(e, {leaf}) for e in {z} if e] ¦ list(zip({z}, {wild}))
        ¦ list(enumerate({wild})) ¦ list(reversed({wild})) ¦ {builtin}([e for e in {z}]) ¦ sum(e for e in {z})
        ¦ max(e for e in {z}) ¦ [*{z}, {wild}] ¦ (*{z}, 1) ¦ 2*choose@({wild}, {wild}, {count})
        ¦ swap@({wild}) ¦ {z}.count({wild}) ¦ {z}.copy() ¦ (z := {leaf}) ¦ isinstance({wild}, {class})""",
    "operator": "- ¦ // ¦ / ¦ % ¦ & ¦ | ¦ ^ ¦ >>",
    "builtin": "len ¦ list ¦ tuple ¦ sorted ¦ sum ¦ min ¦ any ¦ all ¦ abs ¦ int ¦ float ¦ bool ¦ str ¦ round",
    "class": "int ¦ list ¦ tuple ¦ str ¦ (float, bytes)",
    "risky": """8*{z} = {wild} ¦ 2*{z}, {z} = {wild} ¦ {z}, *{z} = {wild} ¦ {z} += {wild} ¦ {z} *= {small}
        ¦ {z}[{index}] = {wild} ¦ {z}.append({wild}) ¦ {z}.extend({wild}) ¦ {z} = {z}.pop() ¦ {z}.sort()
        ¦ del {z}[{index}] ¦ {z}[:1] = {wild} ¦ {z}.remove({wild}) ¦ 2*for {z} in {wild}: {z} = {leaf}
        ¦ print({wild})""",
    "over_e": "e ¦ e + {int} ¦ e * e % {modulus} ¦ e ^ {i} ¦ e // {i}",
    "error": "Exception ¦ 2*(IndexError, ZeroDivisionError) ¦ (TypeError, NameError) ¦ ValueError",
}
RECURSIVE = {"int", "product", "test", "float", "any", "number", "list", "text", "wild", "step", "node"}

# Each theme adds alternatives to the rules above.
THEMES = {
    "ints": {},
    "unions": {
        "simple": """5*{u} = {any} ¦ 2*{x} = {float} ¦ 2*w = {number} ¦ w += {number} ¦ {u}, {u} = {any}, {u}
            ¦ t = ({int}, {any}) ¦ {i}, {u} = t ¦ 2*if type({u}) is tuple: {u} = {u}
            ¦ if isinstance(u, int): {i} += u ¦ if isinstance(v, tuple): {i}, u = v
            ¦ if isinstance(v, (int, float)): w = v - 1 ¦ print({u}, w) ¦ us[{index}] = {any}
            ¦ {u} = us[{index}]""",
        "more_int": "t[0] ¦ int({x} % 1e19) ¦ (u if type(u) is int else {atom})",
        "more_test": """{u} is None ¦ {u} is not None ¦ bool({u}) ¦ {u} == {any} ¦ {float} {order} {atom}
            ¦ w {order} {number} ¦ isinstance({u}, float) ¦ t == ({atom}, {u})""",
    },
    "lists": {
        "simple": """3*{xs} = {list} ¦ 3*g[{index}] = {list} ¦ 3*{row}[{index}] = {int}
            ¦ {row}[{index}] += {int} ¦ {row}[{index}] ^= {atom}
            ¦ 2*if len(xs) < 7: xs.append({int}) ¦ if len(ys) > 2: {i} = ys.pop({index})
            ¦ if len(g) < 5: g.append({list}) ¦ if len(g) > 2: {xs} = g.pop({index}) ¦ {row}.reverse()
            ¦ g[0], g[-1] = g[-1], g[0] ¦ xs, ys = ys, xs ¦ g = [{list}, {list}] ¦ g = [r[:] for r in g]
            ¦ g = [{list}] * 2 ¦ if len(g) > 2: del g[{index}] ¦ {row}.sort() ¦ g.reverse() ¦ g.sort()
            ¦ {row}[1:] = [{int}] ¦ g[:] = [{list}, {list}] ¦ if len(ys) < 5: ys += {row}[:3]
            ¦ if len(g) < 4: g.insert({index}, {list}) ¦ {xs} = renew@(g, {row}, {atom})
            ¦ g.clear(); g += [[{atom}, 1], {xs}] ¦ print({row})""",
        "more_int": """5*{row}[{index}] ¦ len({row}) ¦ sum({row}) ¦ max({row}) ¦ sum({over_e} for e in {row})
            ¦ min({over_e} for e in {iterable}) ¦ max(r[0] for r in g) ¦ renew@(g, {row}, {atom})[0]""",
        "more_test": """{row} is {row} ¦ {row} {order} {row} ¦ {atom} in {row} ¦ {row} in g
            ¦ any(e {order} {atom} for e in {row}) ¦ all({over_e} for e in {row})""",
        "iterable": "5*{row} ¦ reversed({row}) ¦ {list}",
    },
    "tuples": {
        "simple": """3*p = {tuple} ¦ 2*{i}, {i} = {pair} ¦ ps[{index}] = {pair} ¦ p = ps[{index}] ¦ ps.sort()
            ¦ if len(ps) < 5: ps.append({pair}) ¦ for {i}, {i} in ps: {i} += {int} ¦ {i}, *ys = p + p
            ¦ for {i}, (c, d) in zip(xs, ps): {i} ^= {int} ¦ ps = [(e, {over_e}) for e in {iterable}] + [p]
            ¦ xs, {i} = ({list}, {int}) ¦ u = ({row}, {tuple}); ys = u[0]""",
        "more_int": "3*{tuple}[{index}] ¦ len({tuple}) ¦ sum({tuple}) ¦ max({tuple}) ¦ min(ps)[1]",
        "more_test": "2*{tuple} {order} {tuple} ¦ {atom} in {tuple} ¦ {pair} in ps",
        "iterable": "2*{tuple}",
    },
    "text": {
        "simple": """3*s = {text}[:9] + 'z' ¦ for s in {text}: {i} += ord(s) ¦ print({text})
            ¦ ss[{index}] = {text}[:4] ¦ ss = [e for e in {text}[:4]] + ['ab'] ¦ ss.sort() ¦ ss.reverse()
            ¦ buffer[{index}] = {int} & 255 ¦ if len(buffer) < 6: buffer.append({atom} % 257)""",
        "more_int": "2*ord({text}[{index}]) ¦ len({text}) ¦ 2*buffer[{index}] ¦ int(str({i} % 999))",
        "more_test": "2*{text} {order} {text} ¦ {text} in {text} ¦ {text} in ss",
        "iterable": "buffer",
    },
    "objects": {
        "simple": """2*kept[{index}] = {any} ¦ 2*{u} = kept.get({index}) ¦ {i}, {x} = opaque({int}, {float})
            ¦ us[{index}] = {u} ¦ us = [{any}, kept] ¦ {u} = us[{index}] ¦ {xs} = opaque({int}, {int})""",
        "more_int": "2*opaque({int})[0] ¦ (lambda: {atom})()",
        "iterable": "opaque({atom}, 1) ¦ (e + 1 for e in {row})",
    },
    # Loops that index by their counter, whose checks are hoisted.
    "arrays": {},
    "classes": {
        "simple": """3*o = {node} ¦ 2*q = {node} ¦ 3*{node}.value = {int} ¦ {node}.value += {atom}
            ¦ 3*{node}.next = {node} ¦ {node}.next = None ¦ nodes[{index}] = {node} ¦ o, q = q, o
            ¦ if len(nodes) < 5: nodes.append({node}) ¦ {node}.row = {list} ¦ {xs} = {node}.row
            ¦ for o in nodes: {i} += o.add({atom}) ¦ o.next, q.next, o = q.next, o, q ¦ {node}.tag = {any}
            ¦ {u} = {node}.tag ¦ if q.next is not None: q = q.next ¦ {node}.row[{index}] = {int}
            ¦ nodes = [Node@(e, o) for e in {row}]""",
        "more_int": """4*{node}.value ¦ 2*{node}.add({int}) ¦ {node}.row[{index}]
            ¦ max(e.value for e in nodes)""",
        "more_test": "{node} is {node} ¦ {node}.next is None ¦ isinstance({node}, Leaf@) ¦ {node} in nodes",
    },
    "escapes": {"simple": "if {test}: kept[{index}] = {row} ¦ {i} += len(json.dumps(g))"},
    "calls": {
        "simple": "2*total@ = {int} ¦ total@ += {i} ¦ {i}, {i} = pair@({int}) ¦ bump@({int})",
        "more_int": """2*total@ ¦ 2*mix@({int}) ¦ mix@({int}, q={int}) ¦ descend@({count}, {int})
            ¦ bump@({atom})""",
    },
    "errors": {
        "simple": """2*late = {int} ¦ if {test}: del late ¦ {i} //= {int}
            ¦ if {test}: raise ValueError({atom}) ¦ assert {test}, {atom} ¦ {i} = late""",
    },
}

HELPERS = """\
total@ = {edge}
def mix@(p, q={edge}):
    a, b, c, d, n = p, q, p + 1, q - p, 2
    return {int}
def pair@(a):
    b = c = d = n = 3
    return {int}, {int}
def bump@(a):
    global total@
    total@ = (total@ * 3 + a) % {modulus}
    return total@
def descend@(n, a):
    b, c, d = a + n, a - 1, 7
    if n <= 0:
        return {int}
    return descend@(n - 1, {int}) + {atom}
stash@ = None
def swap@(new):
    global stash@
    old, stash@ = stash@, new
    return old
def choose@(first, second, n):
    return choose@(second, first, n - 1) if n > 0 else first
def renew@(g, row, a):
    g[{index}] = [a, row[0] + 1]
    row[-1] += 1
    return row
"""
CLASSES = """\
class Node@:
    def __init__(self, value, next=None):
        self.value, self.next, self.row, self.tag = value, next, [value, 1], None
    def add(self, a):
        self.value = (self.value + a) % {modulus}
        return self.value
    def last(self, n):
        return self if n == 0 or self.next is None else self.next.last(n - 1)
class Leaf@(Node@):
    def __init__(self, value, row):
        super().__init__(value)
        self.row = row
    def add(self, a):
        self.next = None
        return self.row[0] - a
"""
SETUP = [
    "digest = 0",
    "c, d, x, y, u, v, w, t = {edge}, {small}, 1.5, -2.0, None, 1, 0, (1, None)",
    "xs, ys, us = [a, 2, 3], [1, {edge}], [0, None]",
    "g, p, ps = [xs, [4, 5, 6]], (a, 1), [(1, 2), (0, b)]",
    "s, ss, buffer, z = 'abc', ['x', 'yz'], bytearray(3), [1]",
]
STATE = "digest, a, b, c, d, x, y, u, v, w, t, xs, ys, us, g, p, ps, s, ss, buffer, z"


def parse(rule):
    alternatives = []
    for text in rule.split("¦"):
        weight, text = re.fullmatch(r"(?:(\d+)\*)?(.*)", text.strip()).groups()
        alternatives += [text] * int(weight or 1)
    return alternatives


def indent(lines):
    return ["    " + line for line in lines]


class Writer:
    def __init__(self, rng, themes):
        self.rng = rng
        self.themes = themes
        self.rules = {name: parse(rule) for name, rule in GRAMMAR.items()}
        for theme in themes:
            for name, rule in THEMES.get(theme, {}).items():
                self.rules[name] += parse(rule)
        # A case draws on a few constants only, so that its values meet them.
        for name, values, count in ("edge", EDGES, 5), ("mask", MASKS, 2), ("modulus", MODULI, 2):
            self.rules[name] = [str(value) for value in rng.sample(values, count)]

    def expand(self, text, depth=3):
        def choose(match):
            rule = self.rules[match[1]]
            ends = depth <= 0 and match[1] in RECURSIVE
            return self.expand(rule[0] if ends else self.rng.choice(rule), depth - 1)

        return re.sub(r"\{(\w+)\}", choose, text)

    def block(self, depth, exits):
        return [line for _ in range(self.rng.randint(1, 3)) for line in self.statement(depth, exits)]

    def statement(self, depth, exits):
        """`exits` are the statements that may leave the enclosing code."""
        rng = self.rng
        kinds = ["simple"] * 5 + ["exit"] * bool(exits)
        if depth:
            kinds += ["if", "for", "for", "while"] + ["try"] * (3 if "errors" in self.themes else 0)
            kinds += ["rows"] * ("lists" in self.themes)
        kinds += ["risky"] * (12 if "chaos" in self.themes else 0)
        kinds += ["array"] * (6 if "arrays" in self.themes else 0)
        kind = rng.choice(kinds)

        def clause(head, exits=exits, chance=1.0):
            return [self.expand(head), *indent(self.block(depth - 1, exits))] if rng.random() < chance else []

        in_loop = [*exits, "break", "continue"]
        if kind == "simple":
            return [self.expand("{simple}", rng.randint(2, 4))]
        if kind == "risky":
            attempt = guarded([self.expand("{risky}", rng.randint(3, 5))])
            return ["if len(repr((u, v, z, stash@, g, ps))) < 300:", *indent(attempt)]
        if kind == "array":
            inner = [self.expand("for i in {span}:"), self.expand("    {step}", 4)]
            return guarded(["for j in range(n):", *indent(inner)])
        if kind == "exit":
            return [self.expand("if {test}: " + rng.choice(exits))]
        if kind == "if":
            return clause("if {test}:") + clause("elif {test}:", chance=0.2) + clause("else:", chance=0.5)
        if kind == "for":
            return clause("for {i} in {iterable}:", in_loop) + clause("else:", chance=0.15)
        if kind == "rows":
            return clause(rng.choice(["for {xs} in g:", "for {i}, {xs} in enumerate(g):"]), in_loop)
        if kind == "while":
            head, *body = clause(f"while k{depth} < 4 and ({{test}} or k{depth} < 2):", in_loop)
            return [f"k{depth} = 0", head, f"    k{depth} += 1", *body]
        lines = clause("try:") + clause("except {error}:")
        return lines + clause("else:", chance=0.2) + clause("finally:", [], chance=0.4)

    def body(self, exits):
        lines, state = [self.expand(line) for line in SETUP], STATE
        if "errors" in self.themes:
            lines.append("if n == 3: late = a")
        if "classes" in self.themes:
            # A field that may hold an object would keep these classes from being native.
            lines.insert(0, "a, b, n = int(a), int(b), int(n)")
            lines += ["o, q = Node@(a), Node@(1)", "nodes = [o, Node@(b, o)]"]
            state += ", [(e.value, e.row, e.tag, e.last(2).value) for e in nodes + [o, q]]"
        if "arrays" in self.themes:
            state += ", left, right, square"
            lines.append(self.expand("left, right = [e * e for e in range(n + 6)], [{atom}] * 9"))
            lines.append("square = [left, right, left[:], [1] * 8, right[::-1]]")
        for _ in range(2):
            lines += self.statement(3, exits)
        lines += ["for _ in range(n):", *indent(self.block(2, [*exits, "continue"]))]
        return [*lines, f"print({state})"]


def guarded(lines):
    return ["try:", *indent(lines), "except Exception as error:", "    print(type(error).__name__, error)"]


def case(rng, at_top_level):
    themes = rng.sample(sorted(THEMES), rng.randint(1, 3))
    if rng.random() < 0.2:
        # Any operation on any value. It stands alone: the themes rely on types to keep values small.
        themes = ["chaos"]
    writer = Writer(rng, themes)
    lines = Writer(rng, []).expand(HELPERS + CLASSES * ("classes" in writer.themes)).splitlines()
    if at_top_level:
        return lines + guarded([writer.expand("a, b, n = {edge}, {small}, 3"), *writer.body([])])
    start = ["global total@, stash@", "total@ %= 2**65", "stash@ = None"]
    # Called from Python, a function without annotations takes objects.
    parameters = "a: int, b: int, n: int" if rng.random() < 0.85 else "a, b, n"
    lines += [f"def case@({parameters}):", *indent([*start, *writer.body(["return {int}"])])]
    if rng.random() < 0.3:
        # The compiler sees these arguments, and draws ranges from them.
        for text in "{small}, {small}, 3", "{edge}, -{edge}, 4", "{small}, {edge}, 2":
            lines += guarded([writer.expand(f"print(case@({text}), total@)")])
        return lines
    # Calls cost far less than compiling, so these are many.
    values = ", ".join(["0, 1, -1, 1000", *(f"{edge}, -{edge}" for edge in rng.sample(EDGES, 5))])
    lines.append(f"for arguments in itertools.product(({values}), repeat=2):")
    return lines + indent(guarded(["print(case@(*arguments, 2 + sum(arguments) % 3), total@)"]))


def program(seed, cases):
    """The last case is module-level code, and the others are functions named case0, case1 and so on."""
    rng = random.Random(seed)
    lines = ["import itertools, json", "kept = {}"]
    lines += ["def opaque(*values):", "    return json.loads(json.dumps(values))"]
    for number in range(cases):
        lines += [line.replace("@", str(number)) for line in case(rng, number == cases - 1)]
    return "\n".join([*lines, "print(kept)", ""])
