import sys
state = [0]
def hook(k, v, tb):
    while tb:
        print(tb.tb_lineno, tb.tb_frame.f_code.co_name, tb.tb_frame.f_code.co_qualname, tb.tb_frame.f_code.co_firstlineno, tb.tb_frame.f_lineno); tb = tb.tb_next
    print(state)
sys.excepthook = hook
class A:
    def f(self, n):
        for i in range(n): state[0] += 10 // (5 - i)
A().f(10)

