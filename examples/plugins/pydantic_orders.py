"""Adds up validated orders."""

from pydantic import BaseModel, Field, conint


class Order(BaseModel):
    quantity: int = Field(gt=0, le=1000)
    cents: conint(ge=0, lt=10**7)
    weight: float
    express: bool = False


def totals(orders):
    revenue, freight = 0, 0.0
    for order in orders:
        revenue += order.quantity * order.cents
        freight += order.weight * order.quantity * (2.0 if order.express else 0.5)
    return revenue, freight


orders = [Order(quantity=str(1 + n % 50), cents=199 + n, weight=n % 7, express=n % 3 == 0) for n in range(5000)]
print(totals(orders))
# Nothing validates this one, and the answer is still Python's.
orders.append(Order.model_construct(quantity=10**20, cents=1.5, weight=1))
print(totals(orders))
