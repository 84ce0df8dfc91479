import signal
ticks = 0
seen = []
def on(sig, frame):
    global ticks
    ticks += 1
    seen.append(frame.f_code.co_name if ticks == 1 else "")
signal.signal(signal.SIGALRM, on)
signal.setitimer(signal.ITIMER_REAL, 0.02, 0.01)
def wait():
    x = 0
    while ticks < 3:
        x += 1
wait()
signal.setitimer(signal.ITIMER_REAL, 0)
print(seen[0])
