import weakref
class A: pass
def f():
    a = A()
    r = weakref.ref(a, lambda _: print("gone"))
    t = 0
    for i in range(10): t += i
    print(r() is not None)
    xs = [a]; del a
    print(r() is not None)
    xs.clear()
    print(r() is not None)
    def inner(): pass
    q = weakref.ref(inner)
    print(q() is not None)
    inner = None
    print(q() is not None)
f()
