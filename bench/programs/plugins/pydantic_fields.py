import sys
import time

from pydantic import BaseModel, Field


class Order(BaseModel):
    quantity: int = Field(gt=0, le=1000)
    cents: int = Field(ge=0, lt=10**7)
    weight: float
    express: bool = False


def validated(count):
    return [Order(quantity=1 + n % 50, cents=199 + n, weight=n % 7, express=n % 3 == 0) for n in range(count)]


def totals(orders):
    revenue, freight = 0, 0.0
    for order in orders:
        revenue += order.quantity * order.cents
        freight += order.weight * order.quantity * (2.0 if order.express else 0.5)
    return revenue, freight


def work(name, orders):
    if name == "validate":
        return sum(len(validated(5000)) for _ in range(20))
    return [totals(orders) for _ in range(200)][-1]


orders = validated(5000)
start = time.process_time()
print(work(sys.argv[1], orders))
print(time.process_time() - start)
