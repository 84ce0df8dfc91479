import sys, traceback
G = [1]
def f(n):
    t = 0
    for i in range(n): t += 1 // (3 - i)
try: f(10)
except ZeroDivisionError as e:
    print([(s.name, s.lineno, s.line, s.colno) for s in traceback.extract_tb(e.__traceback__)])
    traceback.clear_frames(e.__traceback__)
    print(len(traceback.format_exception(e)))
