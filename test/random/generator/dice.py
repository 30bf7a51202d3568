"""The source of every random choice."""

import itertools
import random
from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")


class Dice(random.Random):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.serial = itertools.count()

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def one_of(self, *options: T) -> T:
        return self.choice(options)

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def shuffled(self, items: list[T]) -> list[T]:
        return self.sample(items, len(items))

    def name(self, stem: str) -> str:
        """An identifier that the program does not use yet."""
        return f"{stem}{next(self.serial)}"
