"""What the worker keeps between calls. The page can always supply it again."""

from typing import Generic, TypeVar

T = TypeVar("T")
MOST = 6


class NotHeld(LookupError):
    """The page answers this by sending the contents, and asking again."""


class Held(Generic[T]):
    """The few things that were used last, by the page's key."""

    def __init__(self) -> None:
        self._items: dict[str, T] = {}

    def __getitem__(self, key: str) -> T:
        if key not in self._items:
            raise NotHeld(key)
        self._items[key] = item = self._items.pop(key)
        return item

    def __setitem__(self, key: str, item: T) -> None:
        self._items.pop(key, None)
        self._items[key] = item
        if len(self._items) > MOST:
            del self._items[next(iter(self._items))]
