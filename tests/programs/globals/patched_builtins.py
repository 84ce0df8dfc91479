import builtins
def f():
    t = 0
    for i in range(10): t += abs(-i)
    return t
print(f())
builtins.abs = lambda x: 1
builtins.EXTRA = 4
print(f(), EXTRA)
