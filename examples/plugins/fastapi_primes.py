"""hasten run -m uvicorn -- fastapi_primes:app --reload"""

from fastapi import FastAPI
from pydantic import BaseModel, Field

app = FastAPI()


class Span(BaseModel):
    start: int = Field(ge=0)
    stop: int = Field(le=10**7)


def is_prime(n: int) -> bool:
    divisor = 2
    while divisor * divisor <= n:
        if n % divisor == 0:
            return False
        divisor += 1
    return n >= 2


@app.get("/next/{n}")
def next_prime(n: int) -> int:
    n += 1
    while not is_prime(n):
        n += 1
    return n


@app.post("/count")
async def count_primes(span: Span) -> dict[str, int]:
    return {"primes": sum(is_prime(n) for n in range(span.start, span.stop))}
