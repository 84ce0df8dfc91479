import sys
def f(n):
    t = 0
    try:
        for i in range(n):
            t += i
            if t > 20: sys.exit([t, "x"])
    finally:
        print("finally", t)
f(100)
