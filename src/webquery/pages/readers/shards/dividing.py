"""Divide the hosts that have work between new tasks."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from webquery.fetch.leases import Lease, Lender
from webquery.pages.readers.shards.messages import HostOrders, PageOrder
from webquery.pages.readers.shards.queues import HostQueue
from webquery.urls import server

_PAGES_A_HOST = 4096
_LEAST_BATCH = 8
_PAGES_AN_ORDER = 2
"""Each redirect takes one more."""
_PAGES_A_RENDERING = 16
"""So does each frame."""


@dataclass(slots=True, eq=False)
class Shard:
    """The hosts of one task: its lease on them, and its orders."""

    lease: Lease = field(default_factory=Lease)
    orders: list[PageOrder] = field(default_factory=list)
    hosts: dict[str, HostOrders] = field(default_factory=dict)


class _Portion(NamedTuple):
    queue: HostQueue
    parts: int
    """Between how many tasks the host's slots are divided."""
    size: int


class Divider:
    """Forms shards from the queues, and takes out their leases."""

    def __init__(self, lender: Lender, *, renders: bool) -> None:
        self._lender = lender
        self._renders = renders

    def divide(
        self,
        ready: Collection[HostQueue],
        open_shards: Collection[Shard],
        capacity: int,
        *,
        may_split: bool,
    ) -> list[Shard]:
        """Spread the hosts evenly. With `may_split` and few hosts, several tasks share one."""
        held = {name for shard in open_shards for name in shard.hosts}
        hosts = len(held | {queue.name for queue in ready})
        most_parts = capacity // hosts if may_split else 1
        portions = [portion for queue in ready for portion in self._portions(queue, most_parts)]
        share = min(_PAGES_A_HOST, self._lender.share_of_pages(len(portions)))
        shards = [Shard()]
        for portion in portions:
            if len(shards[-1].hosts) >= hosts / capacity:
                if len(shards) + len(open_shards) == capacity:
                    break
                shards.append(Shard())
            if portion.queue:
                self._add(shards[-1], portion, share)
        shards = [shard for shard in shards if shard.hosts]
        for shard in shards:
            moved_from = (server(order.request.url) for order in shard.orders if order.job)
            servers = {*shard.hosts, *moved_from}
            self._lender.add_identity(shard.lease, servers, all_cookies=self._renders)
        return shards

    def _portions(self, queue: HostQueue, most_parts: int) -> list[_Portion]:
        if queue.is_walked or most_parts <= 1:
            return [_Portion(queue, 1, _PAGES_A_HOST)]
        parts = min(most_parts, self._lender.most_parts(queue.first.request.url))
        batches = min(parts, math.ceil(len(queue) / _LEAST_BATCH))
        size = math.ceil(len(queue) / batches)
        return [_Portion(queue, parts if queue.tasks else batches, size)] * batches

    def _add(self, shard: Shard, portion: _Portion, share: int) -> None:
        queue, parts, size = portion
        if not queue.is_walked:
            each = _PAGES_A_RENDERING if self._renders else _PAGES_AN_ORDER
            share = min(share, each * min(size, len(queue)))
        if pages := self._lender.lend(shard.lease, queue.name, parts, share):
            first = len(shard.orders)
            shard.orders += queue.take(min(size, pages))
            known = queue.known if queue.is_walked else set()
            shard.hosts[queue.name] = HostOrders(range(first, len(shard.orders)), pages, known)
            queue.tasks += 1
