import threading
results = [0] * 4
hits = 0
lock = threading.Lock()
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
def work(k):
    global hits
    results[k] = fib(22 + k)
    for i in range(1000):
        with lock: hits += 1
ts = [threading.Thread(target=work, args=(k,)) for k in range(4)]
for t in ts: t.start()
for t in ts: t.join()
print(results, hits)
