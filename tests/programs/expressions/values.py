import collections
import dataclasses
import enum
import json
import math
from math import sqrt


class Color(enum.Enum):
    RED = 1
    GREEN = 2
    CRIMSON = 1


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2


class Shape:
    def __init__(self):
        self.size, self.__secret, self.next = 1, 2, None

    @property
    def area(self):
        return self.size**2


class Square(Shape):
    pass


class Money:
    def __eq__(self, other):
        return True

    def __bool__(self):
        return False


@dataclasses.dataclass
class Item:
    price: float
    note: str = dataclasses.field(default="", compare=False)


class Shifted(list):
    def __getitem__(self, index):
        return super().__getitem__(index - 1)


def main(expressions):
    x, y, zero, most, odd, big = -7, 3, 0, 2**63 - 1, 2**53 + 1, -(10**25)
    half, two, minus, huge, nan, inf, yes, no, none = 0.5, 2.0, -2.75, 1e22, math.nan, math.inf, True, False, None
    name, blank, words, face, odd_text, data = "ada", "", " One,two  É ", "a😀b", "a\x00'b", b"a\xff"
    xs, twin, empty, tags, mixed = [3, -1, 2, 3], [3, -1, 2, 3], [], ["b", "a", ""], [1, 1.0, None, "a", [2], (3,)]
    same, pair, odds, span = xs, (1, 2), {5, 1, 3}, range(1, 9, 3)
    stock, grid, by_number = {"ada": 2, "b": -1}, {(1, 2): 5, (0,): 6, None: 7}, {1: 10, 2.0: 20}
    counts, lists, queue = collections.Counter("aab"), collections.defaultdict(list, a=[1]), collections.deque([1, 2])
    point, color, level = collections.namedtuple("Point", "x y")(4, 5), Color.RED, Level.HIGH
    square, other, money, shifted = Square(), Square(), Money(), Shifted([1, 2])
    alias, item, same_item, dear_item = square, Item(1), Item(1.0, "again"), Item(2)
    scope = {**globals(), **locals()}  # stop here
    for expression in expressions:
        try:
            print(json.dumps(repr(eval(expression, scope))))
        except Exception:
            print("null")


main(open("expressions.txt", encoding="utf-8"))
