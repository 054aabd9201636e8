"""Tour stops on listings, records and the report of gaps."""

from webquery.demo.stop import TourStop

STOPS = [
    TourStop(
        10,
        "A URL is enough",
        "get finds the list, its columns and its next pages, and checks the rows against the "
        "site's own total.",
        ("sql", "-q", "SELECT title, author, year, price FROM '$TMP/books.csv' LIMIT 4"),
        first=("get", "$SITE/catalogue", "-o", "$TMP/books.csv"),
    ),
    TourStop(
        20,
        "Every result says what it is missing",
        "This listing claims 24 books but shows 20, and one has no price. "
        "The average looks fine; the report does not, and the exit status is 3.",
        (
            "sql",
            """SELECT count(*) AS books, round(avg(r.price), 2) AS average
    FROM Document p SUCH THAT '$SITE/archive' [next]* p,
         Record r SUCH THAT base = p MATCHES '.book'
             COLUMNS (price DECIMAL '.price')""",
        ),
        status=3,
    ),
    TourStop(
        50,
        "Pages and files join like tables",
        "[next]* turns the catalogue's pages, £14.50 is read as a number, "
        "and the records join a CSV file that the library publishes.",
        (
            "sql",
            """SELECT r.title, r.price, s.stock
    FROM Document p SUCH THAT '$SITE/catalogue' [next]* p,
         Record r SUCH THAT base = p MATCHES '.book'
             COLUMNS (isbn '::attr(data-isbn)', title 'h2', price DECIMAL(6, 2) '.price')
         JOIN Record s SUCH THAT base = '$SITE/data/stock.csv' ON s.isbn = r.isbn
    WHERE r.price > 15 ORDER BY r.price DESC""",
        ),
    ),
]
