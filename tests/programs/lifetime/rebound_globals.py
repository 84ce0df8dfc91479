class D:
    def __init__(self, n): self.n = n
    def __del__(self): print("del", self.n)
t = 0
for i in range(100): t += i
for d in (D(1), D(2)): print("in")
print("after")
p = (D(3), 1)
p = None
print("cleared")
q = D(4) if t else 5
q = 1
print("end")
