BODIES = [[1.0, 2.0], [3.0, 4.0]]
class Grid:
    DIRS = [(0, 1), (1, 0), (-1, 0)]
    cache = {}
    seen = set()
    made = 0
    log = []
    def __init__(self, n):
        self.n = n
        Grid.made += 1
    def walk(self):
        t = 0
        for dx, dy in self.DIRS:
            t += dx * self.n + dy
            self.seen.add(t)
        self.cache[self.n] = [t]
        Grid.log.append(self)
        return t
    @classmethod
    def total(cls): return cls.made
class Sub(Grid): pass
class Shown:
    items = []
    count = 0
def fib(n, memo={0: 0, 1: 1}):
    if n not in memo: memo[n] = fib(n - 1) + fib(n - 2)
    return memo[n]
def advance(dt, bodies=BODIES):
    for b in bodies: b[0] += dt * b[1]
def seen(x, acc=[]):  # boxed
    acc.append(x)
    return len(acc)
def main():
    print([g.walk() for g in (Grid(2), Sub(3))], Grid.made, Sub.total(), Grid.cache, sorted(Sub.seen), len(Grid.log))
    for i in range(9): advance(0.5)
    print(fib(80), BODIES, seen(1), seen(2), seen.__defaults__)
    Shown.items.append(1); Shown.count += 2
    print(vars(Shown)["items"], vars(Shown)["count"])
main()
