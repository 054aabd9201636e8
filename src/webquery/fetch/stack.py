"""Puts together the transports that the settings ask for."""

from webquery.fetch.network import Network
from webquery.fetch.transport import Transport
from webquery.report.ledger import Ledger
from webquery.settings import Settings


def open_transport(settings: Settings, ledger: Ledger) -> Transport:
    return Network(settings)
