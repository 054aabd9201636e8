"""Put a part's pictures into its HTML, so that they show behind a login and in a snapshot."""

import turbohtml

from webquery.mashup.parts.navigate import TargetPage
from webquery.report.ledger import Ledger
from webquery.server.framing.resources import fetch_resources, picture_as_url, resource_fetcher
from webquery.settings.fields import Settings

_MAX_PICTURES = 100


def with_pictures(html: str, target_page: TargetPage, settings: Settings, ledger: Ledger) -> str:
    """Embed the pictures of the HTML as data URLs.

    Each copy goes into `srcset`, which browsers prefer, so `src` still names its source.
    """
    fragment = turbohtml.parse_fragment(html)
    images = fragment.select("img:is([src^='http:'], [src^='https:'], [src^='file:'])")
    sources = list(dict.fromkeys(image.attr("src") or "" for image in images))
    if not sources:
        return html
    copies = _fetch(sources[:_MAX_PICTURES], target_page, settings, ledger)
    for image in images:
        if copy := copies.get(image.attr("src") or ""):
            image.attrs["srcset"] = copy
    if left := len(sources) - len(copies):
        ledger.add(f"{left} of {len(sources)} pictures were not copied, and load from their site")
    return fragment.inner_html


def _fetch(
    sources: list[str], target_page: TargetPage, settings: Settings, ledger: Ledger
) -> dict[str, str]:
    with resource_fetcher(settings, ledger) as fetcher:
        fetcher.trust(target_page.start)
        fetcher.set_cookies(0, target_page.cookies)
        loaded = fetch_resources(fetcher, target_page.page.url, sources)
        return {each.request.url: copy for each in loaded if (copy := picture_as_url(each))}
