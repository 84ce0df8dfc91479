t = 0
for i in range(100): t += i
exit(t)
