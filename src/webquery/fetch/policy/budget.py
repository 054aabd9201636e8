"""The page budget that --max-pages sets."""

from collections.abc import Hashable

from webquery.fetch.messages import Failure, Request


class Budget:
    """The count of pages left to fetch. A redirect's target uses one, and a retry uses none."""

    def __init__(self, max_pages: int) -> None:
        self.left = max_pages
        self.lent = 0
        """How many of those other processes may be spending."""
        self._detail = f"not asked for: --max-pages ({max_pages:,}) was reached"
        self.spent: set[Hashable] = set()

    def covers(self, key: Hashable) -> bool:
        return self.left > 0 or key in self.spent

    def spend(self, key: Hashable) -> bool:
        if key not in self.spent:
            if not self.left:
                return False
            self.left -= 1
            self.spent.add(key)
        return True

    def failure(self, request: Request) -> Failure:
        return Failure(
            request,
            "limit",
            self._detail,
            remedy="raise --max-pages",
            code="max-pages",
            setting="max_pages",
        )
