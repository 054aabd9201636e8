import json

import pytest

from webquery.documents.page import Page
from webquery.records.signs.cuts import stated_cut
from webquery.records.signs.empty import says_empty
from webquery.records.signs.endings import ends_early

NONE = """
No results | Your search did not match any documents. | 0 books found | No widgets found
There are no books here. | Showing 0 to 0 of 0 entries | Keine Treffer | Aucun résultat
Es wurden keine Artikel gefunden. | No se encontraron resultados | Nenhum produto encontrado
No s'han trobat resultats | Nessun risultato | Geen resultaten gevonden | Inga träffar | Ingen treff
Ei tuloksia | Engar niðurstöður | Brak wyników | Žádné výsledky | Nincs találat | Niciun rezultat
Nema rezultata | Ni zadetkov | Ничего не найдено | Товары не найдены | Нічого не знайдено
Няма намерени резултати | Δεν βρέθηκαν αποτελέσματα | Sonuç bulunamadı | Tulemusi ei leitud
Nav rezultātu | Rezultatų nerasta | Tidak ada hasil | Không tìm thấy kết quả nào | لا توجد نتائج
نتیجه‌ای یافت نشد | לא נמצאו תוצאות | कोई परिणाम नहीं मिला | কোন ফলাফল পাওয়া যায়নি | ไม่พบผลลัพธ์
没有找到相关结果 | 暂无数据 | 該当する商品はありません | 検索結果 0件 | 검색 결과가 없습니다
"""


def html(body, **headers):
    headers = {name.replace("_", "-"): text for name, text in headers.items()}
    return Page(
        "http://shop.test/", body.encode(), {"content-type": "text/html;charset=utf-8", **headers}
    )


def data(value):
    return Page("http://api.test/", json.dumps(value).encode())


@pytest.mark.parametrize("words", NONE.strip().replace("\n", " | ").split(" | "))
def test_a_page_says_that_it_has_nothing(words):
    assert says_empty(html(f"<h1>Search</h1><p>{words}"))


@pytest.mark.parametrize(
    "body",
    [
        "<p>100 results",
        "<p>No items in your cart",
        "<p>Warenkorb: 0 Artikel",
        "<p>No reviews yet",
        "<p hidden>No results",
        "<nav>No results</nav>",
        "<div class='ui dropdown'><div class=menu><div class=item>No results found.</div></div>",
        "<h1>Nie znaleziono strony</h1>",
        "<h1>Page not found</h1>",
        "<ul><li>Oak: 0 items<li>Elm: 2 items<li>Ash: 3 items</ul>",
        "<p>Savings that you won't find anywhere else.",
    ],
)
def test_other_denials_are_not_about_the_list(body):
    assert not says_empty(html(body))


def test_an_envelope_is_empty_where_its_lists_are():
    assert says_empty(data({"items": [], "links": [1]}))
    assert not says_empty(data({"items": [1], "tags": []}))
    assert not says_empty(data({"error": "down"}))


def cut_in(words):
    page = html(f"<p>{words}</p><ul>{'<li>Oak' * 20}</ul>")
    return stated_cut(page, page.tree.select("li"))


@pytest.mark.parametrize(
    "words",
    [
        "Only the first 1,000 are shown.",
        "Showing the first 500 results. Refine your search.",
        "Only 1000 results can be shown",
        "Too many results. Please refine your search.",
        "Results are limited to 100.",
        "A maximum of 200 results can be displayed.",
        "Query returning more than 20 rows",
        "Es werden nur die ersten 1.000 Treffer angezeigt.",
        "Seuls les 1 000 premiers résultats sont affichés.",
        "Solo se muestran los primeros 1000 resultados",
        "Показаны только первые 1000",
        "仅显示前1000条",
        "最初の1000件のみ表示しています",
    ],
)
def test_a_page_admits_a_cut(words):
    assert cut_in(words) == words


@pytest.mark.parametrize(
    "words",
    [
        "Showing the first 20 of 437 results",
        "Only the first 100 customers get a gift",
        "Only 3 items left",
        "Show a maximum of 50 results per page",
        "Top 100 products",
        "Showing items from the last 30 days only",
        "Limited edition: 500 items",
    ],
)
def test_other_limits_are_no_cut(words):
    assert cut_in(words) is None


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ({"rows": [1], "truncated": True}, "truncated is true"),
        ({"items": [1], "incomplete_results": True}, "incomplete_results is true"),
        ({"items": [1], "incomplete_results": False}, None),
        ({"records": [1], "records_truncated": True}, "records_truncated is true"),
        ({"items": [1], "description_truncated": True}, None),
        ({"Contents": [1], "IsTruncated": True, "NextContinuationToken": "a"}, None),
        ({"posts": [{"truncated": True}]}, None),
    ],
)
def test_an_envelope_admits_a_cut(value, said):
    assert stated_cut(data(value)) == said


@pytest.mark.parametrize(
    ("body", "without_length", "with_length"),
    [
        ('<html><body><ul><li><a href="/1', True, True),
        ("<html><body><ul><li>Oa", True, False),
        ("<html><body><ul><li>Oak</li>", True, False),
        ('<p>A snippet <a href="/1', True, False),
        ("<html><body><div>Sloppy</body></html", False, False),
        ("<html><body><p>1 < 2", False, False),
        ("<html><body><div>Sloppy<script>a</script>", False, False),
    ],
)
def test_a_body_that_ends_early(body, without_length, with_length):
    assert ends_early(html(body)) == without_length
    assert ends_early(html(body, content_length=str(len(body)))) == with_length


def test_a_search_that_failed_does_not_say_that_there_is_nothing():
    assert not says_empty(html("<h1>Something went wrong</h1><p>No results to show."))
    assert says_empty(html("<p>No results. Check your spelling and try again."))


def test_a_tab_may_count_an_empty_list():
    assert says_empty(html("<a href=/r>0 Releases</a><ul id=release-list> </ul>"))
    assert not says_empty(html("<a href=/r>0 Stars</a><ul id=release-list> </ul>"))


@pytest.mark.parametrize(("failed", "said"), [(2, "_shards.failed is 2"), (0, None)])
def test_shards_that_failed_are_a_cut(failed, said):
    assert stated_cut(data({"_shards": {"failed": failed}, "hits": {"hits": [{"a": 1}]}})) == said
