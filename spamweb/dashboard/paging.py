"""Pages of a list that is never counted, since counting reads all of it."""

from collections.abc import Iterable
from typing import Any, TypeVar

from django.db.models import QuerySet
from django.http import HttpRequest, QueryDict

T = TypeVar("T")

PAGE_SIZE = 50


class Page(list[T]):
    def __init__(self, items: Iterable[T], number: int = 1, has_next: bool = False) -> None:
        super().__init__(items)
        self.number, self.has_next = number, has_next


def page_of(request: HttpRequest, rows: QuerySet[Any, T] | list[T], size: int = PAGE_SIZE) -> Page[T]:
    """Past the end, it is the page before, or else the first."""
    wanted = max(whole_number(request.GET, "page"), 1)
    for number in dict.fromkeys([wanted, max(wanted - 1, 1), 1]):
        if found := list(rows[(number - 1) * size : number * size + 1]):
            return Page(found[:size], number, len(found) > size)
    return Page([])


def whole_number(data: QueryDict, name: str) -> int:
    """0 if it is missing or is none."""
    return next(iter(whole_numbers(data, name)), 0)


def whole_numbers(data: QueryDict, name: str) -> list[int]:
    return [int(text) for text in data.getlist(name) if text.isdecimal() and len(text) < 16]
