def f(a, b, *, scale=1):
    t = 0
    for i in range(a): t += b
    return t
print(f(10, 2))
f(10, 2, scal=3)
