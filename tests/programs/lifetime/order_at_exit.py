# The order at exit depends on when the collector last ran, so that is pinned here.
import gc; gc.collect()
import sys
# Without the GIL, the collector goes by address.
ordered = "t" not in sys.abiflags
class D:
    def __init__(self, n): self.n = n
    def __del__(self): print("del", self.n if ordered else "")
a = 0
for i in range(100): a += i
b = D("b")
a = D("a")
c = D("c")
del b
b = D("b2")
