import functools
def key(x):
    t = 0
    for i in range(10): t += i % x
    return t
class A:
    def m(self, n):
        t = 0
        for i in range(n): t += i
        return functools.reduce(lambda a, b: key(b), [3, 2, 0])
def run():
    return (A()
        .m(10))
run()
