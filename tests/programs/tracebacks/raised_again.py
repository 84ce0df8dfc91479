def f(n):
    for i in range(n):
        try: 1 // (2 - i)
        except ZeroDivisionError as e: err = e
    raise err
def g():
    for k in range(2):
        try: f(5)
        except ZeroDivisionError as e:
            if k: raise
            try: raise e
            except Exception as e2: raise e2.with_traceback(e2.__traceback__.tb_next)
g()
