data = [1, 2, 3]
t = 0
for i in range(100): t += i
g = ((y := x) for x in data)
y = "s"
next(g)
print(y, t)
print(sum((z := x) for x in data), z)
sum = list
print(sum(x for x in data))
