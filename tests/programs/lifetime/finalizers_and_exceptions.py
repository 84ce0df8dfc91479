class D:
    def __init__(self, n): self.n = n
    def __del__(self): print("del", self.n)
def inner(k):
    a = D("inner")
    t = 0
    for i in range(10): t += i // k
def outer():
    b = D("outer")
    for x in [D("it")]:
        inner(0)
try: outer()
except ZeroDivisionError: print("caught")
print("after")
def gen():
    try: yield 1; yield 2
    finally: print("closed")
def early():
    for x in gen():
        for i in range(10): x += i
        return x
print(early())
print(any(x for x in gen()), "any")
outer()
