e = 5
for i in range(10): e += i
try: 1 / 0
except ZeroDivisionError as e: pass
print([i for i in range(3)], i, [(w := j) for j in range(3)], w)
print(e)
