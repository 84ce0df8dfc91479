import threading
def bad(n):
    t = 0
    for i in range(n): t += 1 << (3 - i)
t = threading.Thread(target=bad, args=(9,), name="w"); t.start(); t.join()
def f(n):
    for i in range(n):
        assert i < 5, f"{i}"
f(10)
