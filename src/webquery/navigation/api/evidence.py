"""What a response and its request together say of the next page."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from webquery.lazy import cached_property
from webquery.navigation.api import names
from webquery.navigation.api.paginator import ListingPage, PagingRule
from webquery.navigation.api.parameters import (
    Keys,
    Parameter,
    RequestParameters,
)
from webquery.navigation.api.rules import (
    CursorRule,
    MembersRule,
    OffsetRule,
    PageRule,
    is_cursor,
)
from webquery.navigation.api.signs import plain

_FIRST_YEAR = 1900


def sign_of_more(here: ListingPage) -> str | None:
    """Say what in a response shows that its listing goes on."""
    evidence = PagingEvidence(here)
    return None if evidence.has_ended else evidence.more()


class PagingEvidence:
    """Whether a listing goes on after a page, and the parameters and cursors that may page it."""

    def __init__(self, here: ListingPage) -> None:
        self._here = here
        self._signs = here.signs
        self._rule = here.turn.rule if here.turn else None

    @cached_property
    def has_ended(self) -> bool:
        signs, before = self._signs, self._here.before
        if self._has_more is not None:
            return not self._has_more
        if isinstance(self._rule, CursorRule | MembersRule):
            return self._rule.changes(self._here) is None
        if before and before.signs.has_more:
            return True  # ArcGIS leaves its flag out of the last page.
        if self.cursors:
            return False
        if ("batchcomplete",) in signs.members:
            return True  # MediaWiki would have said how to go on.
        leading_on = chain(signs.named(names.CURSOR), signs.named(names.NEXT_URL))
        # A URL that is here was not followed, as it leads back or past the end.
        has_null_cursor = any(
            not isinstance(value, bool) and (self._rule is None or not value)
            for _, value in leading_on
        )
        # OData's `$top` bounds the whole result.
        is_bounded = self.limit is not None and self.limit.name == "$top" and not self.offset
        return has_null_cursor or is_bounded or self._pages_left == 0 or self._records_left == 0

    def more(self) -> str | None:
        stated = self._signs.stated
        if self._has_more:
            return "it says that there is more"
        if isinstance(self._rule, CursorRule | MembersRule):
            return f"it gives a cursor ({self._rule.source[-1]})"
        # Facebook's cursors are on every page, the last too.
        if self._rule is None and (keys := [k for k, _ in self.cursors if "cursors" not in k]):
            return f"it gives a cursor ({keys[0][-1]})"
        if stated and self._pages_left:
            return f"it is page {(stated.pages or 0) - self._pages_left} of {stated.pages}"
        if stated and stated.total and self._records_left and self._signs.size:
            return f"it ends at {stated.total - self._records_left:,} of {stated.total:,} records"
        return None

    def may_go_on(self) -> bool:
        """Tell whether it is worth looking for more, where nothing states that there is any."""
        if self._is_linked:
            return False
        has_counter = self.offset or self.page or self.limit or self.key_parameter
        is_capped = self._signs.may_be_capped or any(self.companions())
        return bool(self.cursors or (self._signs.size and (has_counter or is_capped)))

    def counts_with(self, rule: PagingRule) -> bool:
        """Tell whether a rule counts on a number that the request already has."""
        given = [each.slot for each in (self.offset, self.page) if each and each.value is not None]
        return isinstance(rule, OffsetRule | PageRule) and rule.slot in given

    @property
    def _is_linked(self) -> bool:
        turn = self._here.turn
        return self._signs.has_links or (turn is not None and turn.rule is None)

    @property
    def is_full(self) -> bool:
        return self.limit is not None and self.limit.number == self._signs.size > 0

    # What the request has

    @cached_property
    def parameters(self) -> RequestParameters:
        return RequestParameters(self._here.first, self._signs.records_at)

    def _counter(self, pattern: re.Pattern[str]) -> Parameter | None:
        given = (each for each in self.parameters.given if pattern.fullmatch(plain(each.name)))
        return next((each for each in given if each.number is not None or not each.value), None)

    @cached_property
    def limit(self) -> Parameter | None:
        return self._counter(names.LIMIT)

    @cached_property
    def offset(self) -> Parameter | None:
        found = self._counter(names.OFFSET)
        if found and plain(found.name) in ("from", "start") and (found.number or 0) >= _FIRST_YEAR:
            is_repeated = found.number in dict(self._signs.named(names.OFFSET)).values()
            return found if is_repeated else None  # It is a year, or a time.
        return found

    @cached_property
    def page(self) -> Parameter | None:
        given = self.parameters.given
        inner = (p for p in given if p.slot.keys[-2:] == ("page", "number") and p.number)
        # A bare `p` numbers posts and products as often as pages.
        is_paged = self._signs.has_more or self._signs.stated or self.limit
        short = self._counter(re.compile("p")) if is_paged else None
        return self._counter(names.PAGE) or next(inner, None) or short

    @cached_property
    def key_parameter(self) -> Parameter | None:
        key = self._signs.last.get("id")
        for each in self.parameters.given if key is not None else ():
            is_like_key = not each.value or (each.number is None) == (type(key) is str)
            if names.TAKES_KEY.fullmatch(plain(each.name)) and is_like_key:
                return None if re.match(r"\d{4}-\d\d-", str(each.value)) else each
        return None

    # What the response says

    @cached_property
    def goes_back(self) -> bool:
        """Whether it is a Relay connection that is read from its end, with `last`."""
        limit = self.limit if self._signs.records_at[-1:] in (("edges",), ("nodes",)) else None
        return limit is not None and limit.name == "last" and limit.value is not None

    @cached_property
    def _has_more(self) -> bool | None:
        if self.goes_back:
            return next(
                (bool(v) for _, v in self._signs.named(re.compile("haspreviouspage"))), None
            )
        return self._signs.has_more

    @cached_property
    def cursors(self) -> list[tuple[Keys, Any]]:
        """The members that may lead on. One that is an object has the value None."""
        signs = self._signs
        if self.goes_back:
            return list(signs.named(re.compile("startcursor")))
        objects = {
            keys[: at + 1]: None
            for keys in signs.members
            for at in range(len(keys) - 1)
            if names.CURSOR.fullmatch(plain(keys[at])) and is_cursor(signs.members[keys])
            if plain(keys[at]) != "resumptiontoken"
            if not any((*keys[: at + 1], name) in signs.members for name in names.URL_KEYS)
        }
        found = list(signs.named(names.CURSOR))
        if not found and not objects and signs.is_list:
            maybe = signs.named(names.MAYBE_CURSOR)
            found = [(k, v) for k, v in maybe if plain(k[-1]) != "offset" or not str(v).isdecimal()]
        asked = {str(each.value) for each in self.parameters.given if self._is_position(each)}
        fresh = [
            (keys, value)
            for keys, value in found
            if is_cursor(value) and str(value) not in asked and not names.URL.match(str(value))
            if not any(keys[: len(holder)] == holder for holder in objects)
        ]
        return [*objects.items(), *fresh]

    def _is_position(self, parameter: Parameter) -> bool:
        return parameter.number is None or not names.LIMIT.fullmatch(plain(parameter.name))

    @cached_property
    def page_number(self) -> tuple[int, bool] | None:
        """The page's number, and whether numbers are known to begin at 0."""
        from_zero = any(self._signs.named(re.compile("nbpages|pageable")))
        if isinstance(self._rule, PageRule):
            return self._rule.number(self._here), from_zero or self._rule.first == 0
        stated = self._signs.stated
        number = self.page.number if self.page else None
        number = stated.page if number is None and stated else number
        return None if number is None else (number, from_zero or number == 0)

    @cached_property
    def _pages_left(self) -> int | None:
        stated = self._signs.stated
        if stated is None or stated.pages is None or (self._rule is None and self.offset):
            return None
        if self._rule is not None and not isinstance(self._rule, PageRule):
            return None
        number, from_zero = self.page_number or (1, False)
        return max(0, stated.pages - number - from_zero)

    @cached_property
    def _records_left(self) -> int | None:
        stated, size = self._signs.stated, self._signs.size
        if stated is None or stated.total is None or not stated.sure or stated.at_least:
            return None
        if stated.total == size and (self.is_full or self._here.earlier):
            return None  # Some APIs give the length of the page as `total`.
        skipped = self.offset.number or 0 if self.offset else 0
        if self._began_later or self._is_linked:
            return None
        left = stated.total - skipped - self._here.earlier - size
        # An offset that begins at 1, or a total that is rough, must not end the walk early.
        is_sure = stated.exact and (left < 0 or skipped != 1)
        return left if left > 0 else 0 if is_sure else None

    @property
    def _began_later(self) -> bool:
        """Whether the listing has an unknown number of records before the walk's first page."""
        has_cursor = any(
            is_cursor(each.value) and each.value != "*" and pattern.fullmatch(plain(each.name))
            for each in self.parameters.given
            for pattern in (names.TAKES_CURSOR, names.TAKES_KEY)
        )
        return has_cursor or bool(self.page and (self.page.number or 0) > 1)

    def companions(self) -> Iterator[str]:
        seen = chain((each.name for each in self.parameters.given), *self._signs.members)
        return (names.COMPANIONS[name] for name in map(plain, seen) if name in names.COMPANIONS)
