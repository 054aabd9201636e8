"""Showing a foreign page in a frame and picking from it, for the console and the mashup picker.

`frame.js` runs inside the frame, which never has the origin of the page round it, and `view.js` is
that page's side. `resources` fetches what a page loads, as far as `locality` allows.
"""

from pathlib import Path

FRAME_SCRIPT = Path(__file__).with_name("frame.js")
VIEW_SCRIPT = Path(__file__).with_name("view.js")
