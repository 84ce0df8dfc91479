sup = super
class A:
    def f(self): return 1
class B(A):
    def f(self):
        __class__
        t = 0
        for i in range(10): t += i
        return sup().f() + t
print(B().f())
