"""A page's word that it has no records."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from turbohtml import Element, Text

from webquery.documents.content.empty_lists import is_counted_empty
from webquery.documents.page import Page
from webquery.documents.visible.copying import visible_copy
from webquery.documents.visible.figures import BOX_TAGS
from webquery.documents.visible.styles import styles_of
from webquery.records.signs.envelope import envelope_of
from webquery.records.signs.folding import folded
from webquery.records.signs.symbols import symbols_of

_FRAME = (
    "nav, aside, body > header, body > footer, select, [class*=cart i]:not(body, main),"
    "[class*=basket i]:not(body, main), [class*=autocomplete i], [class*=suggestions i],"
    "[class*=facet i], [class*=filter i] form, [class*=comments i]:not(body, main), label, button,"
    ".dropdown, .dropdown-menu, [role=menu], [role=listbox]"
)
_NONE_OF_THEM = re.compile(
    r"(?:n[fw]?|^nww)r(?![wo]{0,3}x)"  # `No results`, `没有找到结果`
    r"|n[wt]{0,2}t[wo]{0,2}[fsr]|^w{0,3}nw{1,2}f(?![wo]{0,2}p)"  # `No books were found`
    r"|n[wo]{0,2}f[wno]{0,3}[rt]"  # `No se encontraron resultados`
    r"|[rt]nf"  # `Товары не найдены`
    r"|^w{0,3}nt[wo]{0,2}\.?$"  # `There are no books here`
)
_ZERO = re.compile(r"(N)c?(?:w?r(?![wo.:-]{0,3}[#u])|[tw]f|t\.?$)|(?:r:|f:?|T:?|-No)(N)")
# What the symbols cannot tell: fixed phrases, and languages that negate a verb by its ending.
_PHRASES = """
    no data|no more|nothing found|nothing was found|nothing match|nothing to show|nothing to display
    nothing here|not match any|n't match any|n’t match any|not find any|n't find any
    n’t find any|not return any|n't return any|list is empty|end of the list|end of results
    nothing to see|reached the end
    nichts gefunden|keine daten|keine weiteren|rien trouvé|aucune donnée|no hay datos
    nada encontrado|nada foi encontrado|non ha prodotto|nessun dato|niets gevonden|inget hittades
    intet fundet|ei löytynyt|ekkert fannst|nic nie znaleziono|nie znaleziono|nebyl nalezen
    nebyly nalezeny|nic nenalezeno|nenašli|nenájden|nu s-a găsit|nu am găsit|ничего не найдено
    ничего не нашлось|нічого не знайдено|нищо не е намерено|δεν βρέθηκ|sonuç bulunamadı|sonuç yok
    ürün bulunamadı|kayıt bulunamadı|ei leitud|tulemusi pole|nekas netika atrasts|nerasta
    tidak ada data|لم يتم العثور على نتائج|لم يتم العثور على أي|یافت نشد|پیدا نشد|לא נמצאו
    नहीं मिला|नहीं मिले|পাওয়া যায়নি|ไม่พบข้อมูล|没有找到|沒有找到|暂无数据|找不到任何|見つかりませんでした
    該当するものはありません|結果はありません|結果がありません|商品はありません|商品がありません
    データがありません|결과가 없|상품이 없|게시물이 없|데이터가 없
"""
_THERE_ARE_NONE = re.compile(
    r"\W*(?:there (?:are|were)(?: currently)? )?no "
    r"(?!comments|replies|reviews|ratings|tags|votes|likes)(?:\w+ )?\w+s"
    r"(?:,? (?:yet|here|in this \w+|to (?:show|display|list)|at (?:this time|the moment)"
    r"|have been (?:created|added|posted|published|uploaded)))+\W*"
)
_FAILED = re.compile(
    r"again (?:later|in a)|timed out|went wrong|an error|(?:temporarily|currently) unavailable"
    r"|not be (?:loaded|retrieved|completed)|ein fehler|später (?:erneut|noch)|une erreur"
    r"|réessaye[rz] plus tard|un errore?\b|um erro\b|ошибка",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s")
_BREAK = "\ue000"
_MOST_TEXT = 20_000
_LONGEST_NOTICE = 240
_MOST_WORDS = 20
_MOST_LINES = 400


def says_empty(page: Page) -> bool:
    """Tell whether a page that gave no records says that there are none."""
    if page.model == "html":
        notices = list(_notices(page))
        denial = next(filter(says_no_results, notices), None)
        if denial is None:
            return _has_counted_list(page)
        # A search that failed has no results either.
        return not any(map(_FAILED.search, notices[max(0, notices.index(denial) - 1) :][:3]))
    if page.model not in ("json", "xml"):
        return False
    lists = envelope_of(page).lists
    return bool(lists) and not any(length for _, length in lists)


def denials(page: Page) -> set[str]:
    """Give the lines in which an HTML page says that it has none of something."""
    return set(filter(says_no_results, _notices(page)))


def says_no_results(text: str) -> bool:
    """Tell whether text says that a search or list has nothing, in any language that we know."""
    return any(map(_denies, _SENTENCE_END.split(text[:_MOST_TEXT])))


def _has_counted_list(page: Page) -> bool:
    body = page.tree.find("body")
    lists = page.tree.select(":is(ul, ol, tbody)[id]:not(:has(*))")
    return body is not None and any(is_counted_empty(each, body) for each in lists)


def _denies(sentence: str) -> bool:
    symbols = symbols_of(sentence)
    signs = symbols.signs
    if "B" in signs or len(signs) > _MOST_WORDS:
        return False
    zeros = (found.start(found.lastindex or 0) for found in _ZERO.finditer(signs))
    if _NONE_OF_THEM.search(signs) or any(symbols.number(at) == 0 for at in zeros):
        return True
    # That a page was not found says nothing of its list.
    plain = folded(sentence).replace("anywhere", "")
    if _THERE_ARE_NONE.fullmatch(plain):
        return True
    return "p" not in signs and "404" not in plain and any(each in plain for each in _phrases())


@cache
def _phrases() -> list[str]:
    return [phrase.strip() for phrase in re.split(r"[|\n]", folded(_PHRASES.strip()))]


def _notices(page: Page) -> Iterator[str]:
    """Yield the short lines that the page itself speaks: not its frame, a list's item or prose."""
    body = page.tree.find("body")
    if body is None:
        return
    shown = visible_copy(body, styles=styles_of(page.tree)).remove(_FRAME)
    for item in shown.select(":is(li, tr, article):nth-of-type(3)"):
        if isinstance(item.parent, Element):
            item.parent.remove(":scope > :is(li, tr, article):not(:has(table, ul, h1))")
    for box in list(shown.iter_elements(BOX_TAGS)):
        box.insert_before(Text(_BREAK))
        box.insert_after(Text(_BREAK))
    lines = (" ".join(line.split()) for line in shown.text.split(_BREAK))
    yield from islice((line for line in lines if 0 < len(line) <= _LONGEST_NOTICE), _MOST_LINES)
