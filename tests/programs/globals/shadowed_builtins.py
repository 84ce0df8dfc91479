def size(x):
    return len(x)
print(size([1, 2]), max(1, 2))
len = lambda x: -1
max = 3
print(size([1, 2]), max)
del len, max
print(size([1, 2]), max(4, 5))
for abs in range(2): pass
print(abs)
sum = sum([1, 2])
print(sum)
