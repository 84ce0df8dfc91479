import os
t = 0
for i in range(100): t += i
print(__name__, os.path.basename(__file__), __doc__, __spec__, __debug__, t)
def f(): return __name__
__name__ = "other"
class A: pass
def g(): pass
print(f(), A.__module__, g.__module__)
