count = 0
items = []
def bump(n):
    global count, fresh, items
    for i in range(n):
        count += i
        items.append(count)
    fresh = count * 0.5
    if n == 3:
        items = ["x"]
        count = 2 ** 70
def drop():
    global fresh
    del fresh
try:
    print(fresh)
except NameError as e:
    print(e, e.name)
for n in range(5):
    before = count
    bump(n)
    print(before, count, fresh, items)
drop()
drop()
