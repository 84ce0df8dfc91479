class A:
    def f(self, n):
        t = 0
        for i in range(n): t += i
        return t
    @classmethod
    def c(cls): return cls.__name__
class B(A):
    def f(self, n):
        t = 0
        for i in range(n): t += super().f(i)
        s = super
        return t, [super(B, self).f(2) for _ in "a"]
    @classmethod
    def c(cls): return super().c()
    def r(self):
        self = A()
        return super().f(1)
    @staticmethod
    def s(): return super().f(1)
    def d(self):
        del self
        return super()
    def alias(self):
        s = super
        return s().f(3)
    def v(*a): return super().f(1)
    def inner(self):
        def g(me): return super().f(3)
        return g(self), (lambda: self)() is self, super().f(4)
print(B().f(5), B.c(), B().inner())
for m in B().r, B.s, B().d, B().v, B().alias:
    try: print(m())
    except Exception as e: print(repr(e))
