import gc
class D:
    def __del__(self): print("del")
def f():
    d = D()
    xs = [d]
    d.me = d
    t = 0
    for i in range(10): t += i
    gc.collect()
    print("still", len(xs))
f(); gc.collect(); print("end")
def g():
    a = [D()]
    a.append(a)
g(); gc.collect(); print("end")
