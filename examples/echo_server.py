"""An echo server on `hasten.aio`. It prints its port, and serves as many connections as its argument says.

    hasten run examples/echo_server.py -- 1
    hasten build --standalone examples/echo_server.py -o out && out/echo_server 1
"""

import sys

from hasten import aio, native, u8

SIZE = 4096


async def echo(peer: int) -> int:
    data = native.stack_alloc[u8](SIZE)
    total = 0
    while (count := await aio.read(peer, data, SIZE)) > 0:
        total += await aio.write(peer, data, count)
    aio.close(peer)
    return total


async def serve(connections: int) -> int:
    listener = aio.listen("127.0.0.1", 0, 1024)
    print(aio.port(listener), flush=True)
    tasks = [aio.spawn(echo(await aio.accept(listener))) for _ in range(connections)]
    aio.close(listener)
    return sum([await task for task in tasks])


print(aio.run(serve(int(sys.argv[1]))), "bytes echoed")
