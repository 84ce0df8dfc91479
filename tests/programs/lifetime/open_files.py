import os, sys
def write(n):
    f = open("a.txt", "w")
    for i in range(n): f.write(str(i))
write(10)
print(open("a.txt").read())
open("b.txt", "w").write("tmp")
print(open("b.txt").read())
out = open(os.dup(1), "w")
sys.stdout.flush()
def more():
    for i in range(10): out.write(str(i * i))
more()
