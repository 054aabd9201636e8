"""Tells the boxes among a list's records that only look like them: adverts, pagers, sentinels."""

import re
from collections.abc import Sequence

from webquery.locate.class_names import words_of
from webquery.locate.lists.groups import Group
from webquery.locate.lists.links import KeyLink, names_parent, url_form
from webquery.locate.lists.outline import OutlineBox

_SAYS_ADVERT = re.compile(
    r"\W*(?:ad|advert(?:isement)?|sponsored|promoted|anzeige|werbung|gesponsert|publicité"
    r"|sponsorisé|publicidad|patrocinado|pubblicità|advertentie|реклама|広告|广告)\W*",
    re.IGNORECASE,
)


def is_filler(inside: Sequence[OutlineBox], group: Group, key: KeyLink | None) -> bool:
    """`inside` is the box with all that it holds."""
    box = inside[0]
    if any(each.region == "pager" and each.size > 0.7 * box.size for each in inside):
        return True
    if (box.is_hidden and not box.links) or any(
        b.href and b.size < 30 and names_parent(b.element.text) for b in inside
    ):
        return True
    if key is None:
        return False
    others = group.core - {key.mark}
    if not (targets := key.targets(inside)):
        if box is group.members[0] and _names_columns(box, group):
            return True
        # A record may lack its link, as a sold item does, but then it has nearly all else.
        return not len(others & box.shape) >= 0.6 * len(others) > 0
    if key.form is None or key.form in map(url_form, targets):
        return False
    if all(target.startswith("?") for target in targets):
        return True  # It sorts the list, or turns its page.
    usual = group.members[len(group.members) // 2].parent
    if box.href and box.parent is not usual and _has_most(usual, group):
        return True  # A link of another kind, in the text above or below a block of links.
    # A short link to elsewhere, at either end of the list, leads to more of it.
    is_bare = box.size < 25 and box.size <= sum(each.size for each in inside if each.href)
    is_lesser = not others <= box.shape or box.size < min(group.sizes[1:-1], default=0) / 2
    return is_bare and is_lesser and box in (group.members[0], group.members[-1])


def _names_columns(first: OutlineBox, group: Group) -> bool:
    """Tell a header by its class, or by having no figure where all the records have one."""
    words = words_of(first.element.attr("class") or "")
    texts = [each.element.text for each in group.members[1:][-5:]]
    has_figures = [any(map(str.isdecimal, text)) for text in (first.element.text, *texts)]
    is_named = not {"head", "header", "heading", "headers"}.isdisjoint(words)
    return is_named or (not has_figures[0] and all(has_figures[1:]) and first.size < 60)


def _has_most(parent: OutlineBox | None, group: Group) -> bool:
    return sum(member.parent is parent for member in group.members) > 0.85 * len(group.members)


def is_advert(inside: Sequence[OutlineBox]) -> bool:
    return any(
        (box.region == "advert" and box.size > 0.7 * inside[0].size)
        or (box.tag != "td" and not box.href and says_advert(box.own_text))
        for box in inside
    )


def says_advert(text: str) -> bool:
    return len(text) < 16 and _SAYS_ADVERT.fullmatch(text) is not None
