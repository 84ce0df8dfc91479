import os, sys
items = [1]
def rec(n):
    if n == 0:
        pid = os.fork()
        if pid: os.waitpid(pid, 0)
        items.append(2 if pid else 3)
        return 0
    return rec(n - 1) + 1
print(rec(50), items)
