import pickle
TABLE = [1, 2, 3]
def hidden(n):
    t = 0
    for i in range(n): t += TABLE[i % 3]
    return t
print(hidden(100))
class S:
    def __reduce__(self): return "ONE"
ONE = S()
print(pickle.loads(pickle.dumps(ONE)) is ONE)
print(pickle.loads(b"c__main__\nhidden\n.")(5))
