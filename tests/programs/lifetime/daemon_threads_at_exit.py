import threading, time
def spin():
    x = 0
    while True:
        x = (x * 3 + 1) % 1001
def rec(n):
    return spin() if n == 0 else rec(n - 1) + 1
threading.Thread(target=spin, daemon=True).start()
threading.Thread(target=rec, args=(5,), daemon=True).start()
time.sleep(0.05)
print("end")
