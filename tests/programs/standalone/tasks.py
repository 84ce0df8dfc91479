from hasten import aio, native, u8


async def fib(n):
    return n if n < 2 else await fib(n - 1) + await fib(n - 2)


async def ticker(name, count, delay, log):
    for i in range(count):
        log.append((name, i))
        await aio.sleep(delay)
    return name * count


async def numbers(count):
    for i in range(count):
        await aio.sleep(0)
        yield i * 1.5


class Section:
    def __init__(self, name):
        self.name = name

    async def __aenter__(self):
        print("enter", self.name)
        return self

    async def __aexit__(self, kind, error, traceback):
        await aio.sleep(0)
        print("exit", self.name, error)
        return True


async def failing(n):
    try:
        raise KeyError(n)
    except KeyError:
        await aio.sleep(0)
        raise


async def replace(rows):
    rows[0] = [9, 9]


async def echo(peer):
    data = native.stack_alloc[u8](4096)
    while (count := await aio.read(peer, data, 4096)) > 0:
        await aio.write(peer, data, count)
    aio.close(peer)


async def serve(listener):
    try:
        while True:
            aio.spawn(echo(await aio.accept(listener)))
    finally:
        print("no longer serving")


async def send(peer, size):
    data = native.stack_alloc[u8](size)
    for i in range(0, size, 1000):
        native.store(native.offset(data, i), i % 251)
    return await aio.write(peer, data, size)


async def client(port, size):
    peer = await aio.connect("127.0.0.1", port)
    sender = aio.spawn(send(peer, size))
    data, got = native.stack_alloc[u8](size), 0
    while got < size:
        got += await aio.read(peer, native.offset(data, got), size - got)
    aio.close(peer)
    return await sender, sum(native.load(native.offset(data, i)) for i in range(0, size, 1000)), await aio.read(peer, data, 1)


async def read_once(peer):
    return await aio.read(peer, native.stack_alloc[u8](8), 8)


async def read_while_closed():
    listener = aio.listen("127.0.0.1", 0)
    await aio.connect("127.0.0.1", aio.port(listener))
    first = await aio.accept(listener)
    await send(await aio.connect("127.0.0.1", aio.port(listener)), 5)
    reader = aio.spawn(read_once(first))
    await aio.sleep(0)
    aio.close(first)
    return await aio.accept(listener) == first, await reader


async def supervise(listener):
    try:
        await aio.spawn(serve(listener))
    finally:
        print("no longer supervising")


async def main():
    log = []
    tasks = [aio.spawn(ticker("a", 3, 0, log)), aio.spawn(ticker("b", 2, 0, log)), aio.spawn(ticker("c", 2, 0.01, log))]
    print(await fib(12), [x async for x in numbers(2)], log, tasks[0].done())
    print([await task for task in tasks], log)
    async with Section("one") as section:
        raise ValueError(section.name)
    for task in [aio.spawn(failing(1)), aio.spawn(failing(2))]:
        try:
            await task
        except KeyError as error:
            print("failed", error)
    once = fib(3)
    try:
        print(await once, await once)
    except RuntimeError as error:
        print(error)

    rows = [[1, 2]]
    row = rows[0]
    await aio.spawn(replace(rows))
    others = [[i, i] for i in range(9)]
    print(row, rows, len(others))

    listener = aio.listen("127.0.0.1", 0)
    port = aio.port(listener)
    aio.spawn(supervise(listener))
    print([await task for task in [aio.spawn(client(port, size)) for size in (1, 5000, 8_000_000)]])
    print(aio.listen("127.0.0.1", port), aio.port(-5))
    unused = aio.listen("127.0.0.1", 0)
    port = aio.port(unused)
    aio.close(unused)
    print(await aio.connect("127.0.0.1", port))
    print(await read_while_closed())
    return "finished"


print(aio.run(main()))
