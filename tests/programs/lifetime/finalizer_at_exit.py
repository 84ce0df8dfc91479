count = 0
def total(n):
    t = 0
    for i in range(n): t += i * SCALE
    return t
SCALE = 2
class D:
    def __del__(self): print("del", total(10), count)
d = D()
for i in range(10): count += total(i)
