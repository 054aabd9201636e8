"""What the routes of one running mashup share."""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from webquery.mashup.checks import read_checked
from webquery.mashup.live.origins import PartOrigins
from webquery.mashup.wacdl.description import Description
from webquery.settings.fields import Settings


@dataclass(slots=True)
class AppState:
    """The state of one running mashup: its file, its settings and the picker's draft."""

    path: Path
    settings: Settings
    origins: PartOrigins
    editable: bool
    keyword: str | None = None
    """The keyword from the command line, which overrides the one in the file."""
    draft: Description | None = None
    """The picker's unsaved description, which its preview shows."""

    @property
    def identity(self) -> str:
        """The name under which the browser keeps this file's layout, as every release makes it."""
        return sha256(repr((self.path.resolve(), {})).encode()).hexdigest()[:16]

    def saved(self) -> Description:
        """Read the file anew, so that a change shows at the next reload."""
        if self.editable and not self.path.exists():
            return Description(folder=self.path.parent)
        return read_checked(self.path, self.settings)
