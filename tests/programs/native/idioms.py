import sys, json, re, argparse, functools, itertools, math
from collections import defaultdict, deque, Counter
from dataclasses import dataclass, replace, astuple
def paths(n, path=()):
    if n == 0: return [path]
    out = []
    for step in (1, 2):
        if step <= n: out += paths(n - step, path + (step,))
    return out
@functools.cache
def ways(n, k):
    return 1 if k == 0 or k == n else ways(n - 1, k - 1) + ways(n - 1, k)
def lcs(a, b):
    @functools.lru_cache(maxsize=None)
    def go(i, j):
        if i == len(a) or j == len(b): return 0
        return go(i + 1, j + 1) + 1 if a[i] == b[j] else max(go(i + 1, j), go(i, j + 1))
    return go(0, 0)
def memo(f):
    table = {}
    @functools.wraps(f)
    def wrapper(*args):
        if args not in table: table[args] = f(*args)
        return table[args]
    return wrapper
@memo
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
OPS = {"+": lambda a, b: a + b, "*": lambda a, b: a * b, "max": max}
def rpn(tokens):
    stack = []
    for t in tokens:
        if t in OPS:
            b, a = stack.pop(), stack.pop()
            stack.append(OPS[t](a, b))
        else: stack.append(int(t))
    return stack[0]
def depth(v):
    if isinstance(v, dict): return 1 + max((depth(x) for x in v.values()), default=0)
    if isinstance(v, list): return 1 + max(map(depth, v), default=0)
    return 0
def make(n): return n if n == 0 else {"a": [make(n - 1), None, 1.5], "b": "x"}
@dataclass(frozen=True, slots=True)
class Pt:
    x: int
    y: int
def walk(n):
    p = Pt(0, 0); seen = {p}
    for i in range(n):
        p = replace(p, x=p.x + i % 3 - 1) if i % 2 else Pt(p.x, p.y + 1)
        seen.add(p)
    return len(seen), hasattr(p, "z"), getattr(p, "x"), getattr(p, "w", 3), callable(walk)
def load():
    data = json.loads('{"n": 5, "w": [1, 2, 3], "name": "q"}')
    n = data["n"]
    grid = [[0] * n for _ in range(n)]
    for i in range(n):
        for j in range(n): grid[i][j] = i * j + data["w"][j % 3]
    nums = [int(x) for x in re.findall(r"\d+", "a1 b22")]
    return sum(map(sum, grid)), sorted(nums), [list(r) for r in zip(*grid)][1]
class Err(Exception): pass
def risky(xs):
    c = 0
    for x in xs:
        try:
            if x % 3 == 0: raise Err(x)
        except Err: c += 1
    return c
def main():
    print(len(set(paths(10))), ways(30, 15), lcs("abcde" * 5, "badce" * 5), fib(90), rpn("1 2 + 4 * 7 max".split()), depth(make(4)), json.dumps(make(1)))
    print(walk(50), load(), risky(list(range(30))))
main()
