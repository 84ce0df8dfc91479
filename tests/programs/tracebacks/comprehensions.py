def leaf(xs, i):
    return (xs[i] +
            xs[i + 1] // xs[0])
def mid(xs):
    return [sum(leaf(xs, i) for i in range(n)) for n in range(5)]
def top():
    return {k: max(mid([k, 2, 3, 4, 5, 6])) for k in (1, 0)}
top()
