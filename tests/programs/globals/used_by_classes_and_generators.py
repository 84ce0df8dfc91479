N = 3
data = [1, 2, 3]
class A:
    size = N * 2
    items = data
    N = N + 1
    def m(self): return N, data
def gen():
    for x in data:
        yield x * N
g = gen()
lazy = (x + N for x in data)
print(next(g), next(lazy))
N = 10
data.append(4)
print(list(g), list(lazy), A.size, A.items, A.N, A().m())
