"""examples/echo_server.py on asyncio: with streams, or with a protocol if that is the second argument."""

import asyncio
import sys

left, total = int(sys.argv[1]), 0


def ended():
    global left
    left -= 1
    if left == 0:
        done.set()


async def echo(reader, writer):
    global total
    while data := await reader.read(4096):
        writer.write(data)
        await writer.drain()
        total += len(data)
    writer.close()
    ended()


class Echo(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        global total
        self.transport.write(data)
        total += len(data)

    def connection_lost(self, error):
        ended()


async def serve():
    if sys.argv[2] == "protocol":
        server = await asyncio.get_running_loop().create_server(Echo, "127.0.0.1", 0, backlog=1024)
    else:
        server = await asyncio.start_server(echo, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await done.wait()
    server.close()


done = asyncio.Event()
asyncio.run(serve())
print(total, "bytes echoed")
