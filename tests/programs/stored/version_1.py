"""The source of version_1.hir, which stays as it was first written."""

import sys


def collatz(n):
    steps = 0
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    return steps


class Node:
    def __init__(self, value, rest):
        self.value = value
        self.rest = rest


node = None
for start in [27, 2**70 + 1]:
    node = Node(collatz(start), node)
    print("collatz:", node.value, node.value / 7, f"{len(sys.argv)}é")
print(node.value // (collatz(2) - 1) if node.value < 0 else [node.value][len(sys.argv)])
