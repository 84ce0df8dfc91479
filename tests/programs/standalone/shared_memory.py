"""Atomics, locks and prefetching."""

from hasten import atomic, concurrent, cpu, f32, i8, i16, native, u32


def update(slot, step):
    atomic.store(slot, 100)
    print(atomic.fetch_add(slot, step), atomic.fetch_sub(slot, 3), atomic.exchange(slot, 12, "relaxed"))
    print(atomic.compare_exchange(slot, 12, 9), atomic.compare_exchange(slot, 12, 1), atomic.load(slot, "acquire"))


def update_bits(slot, wide):
    update(slot, wide)
    print(atomic.fetch_and(slot, 5), atomic.fetch_or(slot, 6), atomic.fetch_xor(slot, -1), native.load(slot))
    print(atomic.compare_exchange(slot, wide, 1), atomic.compare_exchange(slot, 3, wide))
    for attempt in range(2):
        try:
            atomic.store(slot, wide) if attempt else atomic.compare_exchange(slot, native.load(slot), wide)
        except OverflowError:
            print("beyond its range", native.load(slot))


def main(wide):
    update_bits(native.stack_alloc[i8](1), wide)
    update_bits(native.stack_alloc[i16](1), wide)
    update_bits(native.stack_alloc[u32](1), wide)
    update_bits(native.stack_alloc[int](1), wide)
    update(native.stack_alloc[float](1), 0.1)
    update(native.stack_alloc[f32](1), 0.1)
    slots = native.stack_alloc[int](3)
    cpu.prefetch(slots), cpu.prefetch(slots, True, 1), cpu.pause(), atomic.fence()
    concurrent.lock(slots)
    concurrent.barrier(native.offset(slots, 1), 1)
    print([native.load(native.offset(slots, at)) for at in range(3)])
    concurrent.unlock(slots)
    try:
        atomic.load(native.offset(slots, 3))
    except IndexError:
        print("outside", atomic.load(slots))


main(2**64 + 200)
