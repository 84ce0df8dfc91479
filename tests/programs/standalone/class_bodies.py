from dataclasses import dataclass
from enum import Enum
from typing import Optional

LIMIT = len("abcd") * 2
NAMES = ["north", "east", "south"]
size = 3


def noisy(value):
    print("evaluating", value)
    return value


class Color(Enum):
    RED = 1
    BLUE = 2


class Point:
    def __init__(self, x):
        self.x = x


class Board:
    Row = list[int]
    Maybe = Optional[int]
    size = size + 1
    area = size * size
    first = NAMES[0]
    index = {name: number for number, name in enumerate(NAMES)}
    squares = [n * n for n in range(size)]
    log = shared = noisy([])
    origin = Point(LIMIT)
    __hidden = noisy(5)
    color = Color.BLUE
    made = 0
    print("in the body")

    def __init__(self, depth=LIMIT, scale=area / 2, *, seen=noisy([0]), color=Color.RED):
        Board.made += 1
        seen.append(depth)
        self.text = f"{depth} {scale} {seen} {color.name} {self.__hidden}"

    @classmethod
    def describe(cls, extra=noisy(LIMIT + 1)):
        return cls.area + extra

    @staticmethod
    def pick(key=lambda n: -n):
        return min(Board.squares, key=key)


class Small(Board):
    area = Board.area // 4


@dataclass
class Job:
    name: str = NAMES[1].upper()
    tries: int = noisy(LIMIT) - 1


LIMIT = 0
Board.log.append("x")
print(Board().text, Board(1, color=Color.BLUE).text, Small(seen=[]).text, Board.made)
print(Board.size, size, Board.first, Board.index, Board.squares, Small.shared, Small().origin.x, Board.color)
print(Board.describe(), Small.describe(), Small.describe(1), Board.pick(), Job(), Job(tries=1))
