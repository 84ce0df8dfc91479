"""heapq and bisect."""

import math

from operations import Program, escapes

LISTS = [[], [5], [2, 1], [3, 1, 2, 1], [0, 9, 2**70, 4, 4, -1, 7], [1, 2, 2, 2, 5, 8]]


def test_heap_operations(sandbox):
    program = Program("import heapq\nfrom heapq import *")
    operations = """
        heappush(a, x), heappop(a), heappop(a)
        heapify(a), heapreplace(a, x)
        heapq.heappushpop(a, x)
    """
    program.apply(operations, a=LISTS, x=[0, 2, 99])
    program.apply(operations, a=[[1.0, math.nan, 0.5, 3.0, math.nan, -0.0, 0.0]], x=[0.0, math.nan])
    program.apply(
        "heapify(a), heappush(a, x), heappop(a), heappop(a)",
        a=[[(1, "b"), (1, None), (0, "a"), (2, "c"), (1, "a")]],
        x=[(0, "z"), (0, None)],
    )
    program.apply(["nsmallest(n, a)", "nlargest(n, map(abs, a), key=float)"], a=LISTS, n=[-1, 0, 1, 2, 4, 9])
    program.check(sandbox, stress=False)


def test_heaps_compare_in_cpythons_order(sandbox):
    result = sandbox.compare(
        """
        import heapq
        class Task:
            def __init__(self, rank, log, heap):
                self.rank, self.log, self.heap = rank, log, heap
            def __lt__(self, other):
                self.log[0] = (self.log[0] * 31 + self.rank * 7 + other.rank) % 1000003
                if self.rank == -1:
                    self.heap.pop()
                return self.rank < other.rank
        def run(size):
            log, heap, seed = [0], [], size
            for _ in range(size):
                seed = seed * 48271 % 2147483647
                heap.append(Task(seed % 1000, log, heap))
            heapq.heapify(heap)
            for _ in range(300):
                seed = seed * 48271 % 2147483647
                if seed % 3 and heap:
                    log[0] += heapq.heappop(heap).rank
                else:
                    heapq.heappush(heap, Task(seed % 1000, log, heap))
            try:
                heapq.heappush(heap, Task(-1, log, heap))
            except RuntimeError as error:
                print(error)
            print(log, [task.rank for task in heap[:40]])
        for size in 0, 7, 100, 2500, 2501, 4094, 4095, 4096, 6001:
            run(size)
        """
    )
    assert not escapes(result)


def test_bisection(sandbox):
    program = Program("from bisect import *")
    program.apply(
        """
        bisect(a, x), bisect_left(a, x), bisect_right(range(0, 9, 2), x), bisect_left((1, 2, 2), x + 0.0)
        insort(a, x), insort_left(a, x, key=abs)
        """,
        a=LISTS,
        x=[-5, 1, 2, 4, 99],
    )
    program.apply(
        ["bisect_left(a, 2, i, j)", "insort_right(a, 2, lo=i, hi=j)"],
        a=LISTS[::5],
        i=[-1, 0, 2, 9, 2**63],
        j=[None, -2, -1, 0, 3, 6, 20, 2**63],
    )
    program.check(sandbox)
