import signal
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
def loops():
    t = 0
    for i in range(10 ** 15):
        t = (t * 31 + i) % 1000003
    return t
def comp():
    return sum(i % 7 for i in range(10 ** 15))
def big():
    x = 1
    while True: x = x * 3 % (10 ** 40 + 7)
def empty():
    while True: pass
signal.signal(signal.SIGALRM, signal.default_int_handler)
for k in range(5):
    signal.setitimer(signal.ITIMER_REAL, 0.03)
    try:
        print(fib(100) if k == 0 else loops() if k == 1 else comp() if k == 2 else big() if k == 3 else empty())
    except KeyboardInterrupt:
        print("stopped", k)
