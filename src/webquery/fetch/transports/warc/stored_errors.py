"""A TransportError as an archive's metadata record holds it."""

import json

from webquery.fetch.exchange import TransportError

CODE_FIELD = "Webquery-Error-Code"
SETTING_FIELD = "Webquery-Error-Setting"
"""Both are in the record's header, since the first release refuses a block with more keys."""

# The first release stored no code. These are its wordings, which stay as they are if ours change.
_BY_OPENING = {
    "no such host": ("no-such-host", None),
    "connection refused": ("connection-refused", None),
    "timed out:": ("timeout", "timeout"),
    "the certificate is not trusted": ("untrusted-certificate", "ca_file"),
    "the proxy failed": ("proxy-failed", "proxy"),
    "its record in": ("bad-archive", "record"),
}
_BY_KIND = {
    "refused": ("private-address", None),
    "absent": ("not-in-archive", "record"),
    "truncated": ("cut-body", None),
    "limit": ("max-bytes", "max_bytes"),
    "lost": ("cluster-failed", None),
}


def dump_error(error: TransportError) -> tuple[bytes, dict[str, str]]:
    """Give the record's block, and the fields for its header."""
    block = {
        "kind": error.kind,
        "detail": error.detail,
        "remedy": error.remedy,
        "passing": error.transient,
        "sent": error.sent,
    }
    fields = {"Content-Type": "application/json", CODE_FIELD: error.code}
    if error.setting:
        fields[SETTING_FIELD] = error.setting
    return json.dumps(block).encode(), fields


def load_error(block: bytes, code: str | None, setting: str | None) -> TransportError | None:
    """Undo `dump_error`. None if the block is damaged."""
    try:
        stored = json.loads(block)
        kind, detail = stored["kind"], stored["detail"]
        if code is None:
            code, setting = _infer_code(kind, detail)
        remedy, transient, sent = stored["remedy"], stored["passing"], stored["sent"]
    except (ValueError, TypeError, KeyError, AttributeError):
        return None
    transient = transient or kind == "lost"  # The archive has its repeat.
    return TransportError(kind, detail, remedy, transient, sent, code=code, setting=setting)


def _infer_code(kind: str, detail: str) -> tuple[str, str | None]:
    for opening, inferred in _BY_OPENING.items():
        if detail.startswith(opening):
            return inferred
    return _BY_KIND.get(kind, ("connection-failed", None))
