import os
X = [1, 2]
t = 0
for i in range(100): t += i
print(os.path.sys.modules["__ma" + "in__"].X, t)
