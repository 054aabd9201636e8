"""The listing that the searches of one `SUBMIT ALL` make together."""

from collections.abc import Iterator
from dataclasses import replace

from webquery.navigation.split_trail import SplitTrail
from webquery.records.fields import Field
from webquery.records.page_records import PageRecords
from webquery.records.spec import RecordSpec
from webquery.report.entries import Gap
from webquery.report.listings import Ending, Listing


class SplitReading:
    """What one Record range read of a split. It passes each result on once."""

    def __init__(self, trail: SplitTrail) -> None:
        self.page_ids: list[int] = []
        self._trail = trail
        self._keys: set[int] = set()
        self._rows = 0
        self._is_partial = False
        """Whether the range's rows are other than the results, one for one."""

    def new_rows(self, page_id: int, records: PageRecords | None) -> PageRecords | None:
        """Give a page's records without those that an earlier search has given."""
        self.page_ids.append(page_id)
        if records is None:
            self._is_partial = True
            return None
        is_new, keys = self._trail.new_rows[page_id], records.tally.keys or ()
        if len(is_new) != records.count:
            self._is_partial = True
            is_new = bytes(key not in self._keys for key in keys) or b"\1" * records.count
        self._keys.update(keys)
        self._rows += sum(is_new)
        if all(is_new):
            return records
        if not any(is_new):
            return None
        fields = [_kept(each, is_new) for each in records.fields]
        return replace(records, count=sum(is_new), fields=fields, parts=(), sample=None)

    def gaps(self, name: str, spec: RecordSpec, *, exhausted: bool) -> Iterator[Gap]:
        """The split's own gaps are in the report already."""
        found = sum(map(sum, self._trail.new_rows.values()))
        if spec.auto and self._rows < found and not self._is_limited(exhausted):
            detail = f"{name} has {self._rows:,} of the {found:,} results; name them with MATCHES"
            yield Gap("short-of-total", self._trail.pages[0].url, detail, code="short-of-total")
        is_short = isinstance(spec.expect, int) and self._rows < spec.expect
        if is_short and not self._is_limited(exhausted):
            detail = f"{name} has {self._rows:,} of the {spec.expect:,} rows that EXPECT asks for"
            yield Gap("short-of-total", self._trail.pages[0].url, detail, code="short-of-total")

    def listing(self, name: str, *, exhausted: bool, has_gap: bool) -> Listing:
        split, stated = self._trail, self._trail.stated
        ended: Ending = "total" if split.is_proven and not self._is_partial else "last-page"
        if self._is_limited(exhausted):
            ended = "limit"
        return Listing(
            range=name,
            start=self._trail.pages[0].url,
            pages=len(self.page_ids),
            rows=self._rows,
            distinct=self._rows,
            stated=stated.total if stated else 0 if split.is_proven else None,
            stated_by=stated.stated_by if stated else None,
            ended="gap" if has_gap or split.has_gap else ended,
            _total_is=stated.precision if stated else "exact",
        )

    def _is_limited(self, exhausted: bool) -> bool:
        return not exhausted or self._trail.is_open or len(self.page_ids) < len(self._trail.pages)


def _kept(field: Field, is_new: bytes) -> Field:
    values = [value for value, new in zip(field.to_list(), is_new, strict=True) if new]
    absent = bytes(mark for mark, new in zip(field.absent, is_new, strict=False) if new)
    return replace(field, values=values, absent=absent if b"1" in absent else b"")
