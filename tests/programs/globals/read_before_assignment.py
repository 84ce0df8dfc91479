def f():
    t = 0
    for i in range(10):
        t += i * K + len(TABLE)
    return t
for stage in range(3):
    try:
        print(f())
    except NameError as e:
        print(e)
    if stage == 0: K = 2
    else: TABLE = [1, 2]
del K
f()
