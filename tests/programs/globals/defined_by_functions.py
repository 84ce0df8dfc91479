def setup():
    global helper, K, Cls, json
    import json
    K = 3
    def helper(x): return x * K
    class Cls: pass
def f():
    t = 0
    for i in range(10): t += helper(i)
    return t
setup(); print(f(), Cls.__qualname__, helper.__qualname__, json.dumps(K))
class A:
    global K
    K = 1.5
print(f())
