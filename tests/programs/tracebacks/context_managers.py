import contextlib
@contextlib.contextmanager
def cm():
    try: yield 1
    finally: print("out")
def f(n):
    t = 0
    with cm() as a, contextlib.suppress(KeyError):
        for i in range(n): t += a // (3 - i)
f(9)
