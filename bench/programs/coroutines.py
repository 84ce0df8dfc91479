"""Prints a name, a result and the CPU seconds for each of several ways to use asyncio."""

import asyncio
import time


async def fib(n: int) -> int:
    return n if n < 2 else await fib(n - 1) + await fib(n - 2)


async def readings(count: int):
    for i in range(count):
        if i % 1000 == 0:
            await asyncio.sleep(0)
        yield i * 7919 % 1013


async def stream(count: int) -> int:
    total = 0
    async for value in readings(count):
        if value % 3 == 0:
            total += value
    return total


async def collatz(start: int) -> int:
    steps = 0
    for n in range(start, start + 20):
        while n != 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            steps += 1
        await asyncio.sleep(0)
    return steps


async def workers(count: int) -> int:
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(collatz(1 + 20 * i)) for i in range(count)]
    return sum(task.result() for task in tasks)


async def produce(queue, count):
    for i in range(count):
        await queue.put(i)
    await queue.put(None)


async def queues(count: int) -> int:
    queue, total = asyncio.Queue(16), 0
    producer = asyncio.create_task(produce(queue, count))
    while (item := await queue.get()) is not None:
        total += item
    await producer
    return total


async def brief(n: int) -> int:
    await asyncio.sleep(0)
    return sum(i * n for i in range(4))


async def many(count: int) -> int:
    return sum(await asyncio.gather(*map(brief, range(count))))


for name, function, size in [
    ("nested_awaits", fib, 29),
    ("async_generator", stream, 2_000_000),
    ("computing_tasks", workers, 1500),
    ("queue", queues, 200_000),
    ("brief_tasks", many, 20_000),
]:
    start = time.process_time()
    result = asyncio.run(function(size))
    print(name, result, time.process_time() - start)
