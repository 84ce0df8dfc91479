import atexit
log = [0]
n = 0
def done():
    t = 0
    for x in log: t += x
    print("bye", log, n, t)
atexit.register(done)
for n in range(5): log.append(n)
raise SystemExit(n)
