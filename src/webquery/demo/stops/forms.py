"""Tour stops on submitting forms."""

from webquery.demo.stop import TourStop

STOPS = [
    TourStop(
        30,
        "All results of a search that shows only 100",
        "--all reads the search form, and narrows the search until the parts add up to the total.",
        ("get", "$TOWN/boats", "--all", "-o", "$TMP/boats.csv"),
    ),
    TourStop(
        40,
        "Fill in a form by its captions",
        "Log in once, search for each author, and read the results. No HTML of the forms is named.",
        (
            "sql",
            """SELECT k.name, r.title, r.price
    FROM (VALUES ('Verne'), ('Conrad')) k(name),
         Document p SUCH THAT '$SITE/login'
             SUBMIT(Username = 'reader', Password = $password)
             SUBMIT(Author = k.name, Price BETWEEN 5 AND 20) [next]* p,
         Record r SUCH THAT base = p MATCHES '.book'
             COLUMNS (title 'h2', price DECIMAL(6, 2) '.price')
    ORDER BY k.name, r.price""",
            "--param",
            "password=open-sesame",
        ),
    ),
]
