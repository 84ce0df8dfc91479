import traceback
def f(n):
    for i in range(n):
        try:
            x = 1.0 / (i - 2)
        except ZeroDivisionError as e:
            e.add_note("é note")
            raise ValueError("é", i) from e
def g():
    try: f(5)
    finally: "é".nope
try: g()
except AttributeError: traceback.print_exc()
print(sorted([3, 2], key=lambda v: f(v)))
