"""Puts together the transports that the settings ask for."""

from pathlib import Path

from webquery.errors import UsageError
from webquery.fetch.transports.base import Transport
from webquery.fetch.transports.curl.network import Network
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings


def open_transport(settings: Settings, ledger: Ledger) -> Transport:
    record, replay = settings.record, settings.replay
    if record and replay and Path(record).resolve() == Path(replay).resolve():
        raise UsageError(
            "--record and --replay name the same file",
            remedy="give only one of them",
            setting="record",
        )
    transport: Transport
    if replay:
        from webquery.fetch.transports.warc.replay import Replay

        transport = Replay(replay, ledger)
    else:
        transport = Network(settings)
    try:
        if settings.cache and not replay:
            from webquery.fetch.transports.cache.transport import Cache

            transport = Cache(transport, settings.cache, settings, ledger)
        if record:
            from webquery.fetch.transports.warc.recording import Recording

            transport = Recording(transport, record, ledger.secrets)
    except BaseException:
        transport.close()
        raise
    return transport
