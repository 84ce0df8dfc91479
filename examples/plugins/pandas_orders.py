"""Prices a million orders. Each formula runs as one pass, and each `apply` as a native loop."""

import numpy as np
import pandas as pd

TAX = 0.19


def freight(weight):
    if weight < 2:
        return 3.5
    return 3.5 + 0.8 * (weight - 2) ** 0.5


def make_orders(count):
    chance = np.random.default_rng(7)
    orders = pd.DataFrame(
        {
            "quantity": chance.integers(1, 20, count),
            "price": chance.uniform(1, 80, count).round(2),
            "discount": chance.choice([np.nan, 0.05, 0.2], count),
            "weight": chance.uniform(0.1, 30, count),
        }
    )
    orders["returned"] = pd.array(chance.choice([0, 1, None], count), dtype="Int64")
    return orders


orders = make_orders(1_000_000)
orders["gross"] = orders["quantity"] * orders["price"] * (1 - orders["discount"].fillna(0)) * (1 + TAX)
orders["kept"] = (orders.quantity - orders.returned).clip(lower=0)
orders["freight"] = orders["weight"].apply(freight)
orders["boxes"] = orders["quantity"].map(lambda quantity: (quantity + 5) // 6)
orders["bonus"] = np.where((orders.gross > 500) & orders.discount.isna(), orders.gross * 0.02, 0)

print(orders.head().to_string())
print(orders[(orders.freight > 7) & (orders.gross / orders.weight < 1)].describe().to_string())
