class D:
    def __init__(self, n): self.n = n
    def __del__(self): print("del", self.n)
def use(a, b):
    t = 0
    for i in range(10): t += i
    a = None
    print("in")
    return t
def locals_():
    z = D("z"); y = D("y"); x = [D("x1"), D("x2")]; w = (D("w1"), D("w2"))
    D("tmp"); print("after tmp")
    for d in [D(1), D(2)]: print("loop")
    z = D("z2")
    x.pop(); print("popped")
    x[0] = None; print("replaced")
    return use(D("a"), D("b"))
locals_()
print("out")
g1 = D("g1"); _g2 = D("g2"); g3 = [D("g3")]; g4 = D("g4"); g1 = D("g1b")
g4 = 5
print("rebound")
g5 = D("g5"); del g5
g4 = D("g4b")
# Each is finalized at exit, in an order that depends on the collector's lists.
g1.n = _g2.n = g3[0].n = g4.n = "at exit"
print("end")
