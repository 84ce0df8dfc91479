import typing
Num = int
SIZE = 3
def f(x: "Num", y: "typing.Literal[SIZE]"):
    t = 0
    for i in range(x): t += i
    return t
print(f(10, 1), typing.get_type_hints(f))
