import sys
sys.setrecursionlimit(10 ** 6)
def d(n): return 0 if n == 0 else d(n - 1) + 1
print(d(500000))
memo = {}
def m(n):
    if n == 0: return 0
    if n not in memo: memo[n] = m(n - 1) + n
    return memo[n]
print(m(200000))
class T:
    def go(self, n):
        t = 0
        for i in range(3): t += i
        return 0 if n == 0 else self.go(n - 1) + t
print(T().go(100000))
