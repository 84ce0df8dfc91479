T = [1, 2, 3]
def hot(n):
    t = 0
    for i in range(n): t += T[i % 3]
    return t
def gen():
    for i in range(3):
        try: yield hot(i * 10)
        except KeyError: yield hot(None)
g = gen()
t = 0
for x in g:
    t += x
    if x: g.throw(KeyError(t))
