"""The client is in the same process, so its time counts too."""

import http.client
import socket
import sys
import threading
import time

import uvicorn
from fastapi import FastAPI

app = FastAPI()


def steps_to_one(n: int) -> int:
    steps = 0
    while n > 1:
        n = 3 * n + 1 if n % 2 else n // 2
        steps += 1
    return steps


@app.get("/longest/{start}")
def longest(start: int) -> int:
    return max([steps_to_one(n) for n in range(start, start + start // 200 + 1)])


def ask(connection, count):
    for _ in range(count):
        connection.request("GET", f"/longest/{sys.argv[1]}")
        answer = connection.getresponse().read()
    return answer


listener = socket.socket(proto=socket.IPPROTO_TCP)
listener.bind(("127.0.0.1", 0))
listener.listen()
server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
thread = threading.Thread(target=server.run, args=([listener],))
thread.start()
connection = http.client.HTTPConnection(*listener.getsockname())
ask(connection, 10)
start = time.process_time()
print(ask(connection, 400))
print(time.process_time() - start)
connection.close()
server.should_exit = True
thread.join()
