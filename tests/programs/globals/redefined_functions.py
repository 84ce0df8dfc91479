def f(n):
    t = 0
    for i in range(n): t += i
    return t
def g(): return f(10)
print(g())
old = f
def f(n): return old(n) * 2
print(g())
for k in range(3):
    def h(x, k=k): return x + k
    print(h(1))
if k: 
    def z(): return 1
else:
    def z(): return 2.0
print(z())
import functools
@functools.cache
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
print(fib(80), fib.cache_info())
f.calls = 0
f.calls += 1
print(f.calls)
