import threading, sys
def depth(n): return 0 if n == 0 else 1 + depth(n - 1)
def forever(n): return forever(n + 1) + 1
def work():
    print(depth(4000))
    try: forever(0)
    except RecursionError as e: print(e)
sys.setrecursionlimit(5000)
threading.stack_size(1024 * 1024)
t = threading.Thread(target=work); t.start(); t.join()
work()
