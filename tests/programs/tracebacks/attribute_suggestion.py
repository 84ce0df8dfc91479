import math
def f(n):
    xs = []
    for i in range(n):
        xs.append(math.sqrt(i))
    xs.apend(1)
f(10)
