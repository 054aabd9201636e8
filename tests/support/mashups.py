"""Short ways to write a mashup, and to look at its page."""

from xml.sax.saxutils import escape


def target(name, start, *contents, input=None, area=None, style=None, attributes=""):
    """`contents` are an area, its type, an area, its type and so on."""
    items = [("StartPage", start), ("InputType", input), ("InputArea", area)]
    items += zip(("ContentArea", "ContentType") * len(contents), contents, strict=False)
    items.append(("ContentStyle", style))
    inside = "".join(f"<{tag}>{escape(str(text))}</{tag}>" for tag, text in items if text)
    return f'<target name="{name}" {attributes}>{inside}</target>'


def query(name, sql):
    return f'<target name="{name}"><Query>{escape(sql)}</Query></target>'


def write(folder, *targets):
    path = folder / "test.wacdl"
    path.write_text("<wacdl>\n" + "\n".join(targets) + "\n</wacdl>", "utf-8")
    return path


def part(page, name):
    return page.locator(f'.part[data-name="{name}"]')


def inside(page, name):
    return part(page, name).frame_locator("iframe")


def frame_of(page, name):
    """Give the part's frame, once it has a body."""
    inside(page, name).locator("body").wait_for(state="attached")
    return part(page, name).locator("iframe").element_handle().content_frame()
