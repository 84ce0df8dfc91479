import multiprocessing as mp
TABLE = [i * i for i in range(10)]
def work(n):
    t = 0
    for i in range(n): t += TABLE[i % 10]
    return t
if __name__ == "__main__":
    TABLE[0] = 100
    for how in "fork", "spawn":
        with mp.get_context(how).Pool(1) as p:
            print(p.map(work, [10, 100]), work(10))
            p.close(); p.join()
