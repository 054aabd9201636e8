"""Matching on the tree and the XPath on Saxon agree, on random trees and selectors."""

import random

import pytest
from support.selecting import page_of

from webquery.selectors.selector import compile_selector

HTML_TAGS = ["div", "span", "b", "o:p", "template", "svg", "clipPath", "fieldset", "button"]
XML_TAGS = ["div", "span", "b", "Div", "n:b", "m:b", "n:span", "template"]
VALUES = ["", "x", "X", "x y", "x-y", "y", "é", "it's"]
TEXTS = ["x", " ", "x  y", "\n", "é", "<!--c-->"]


class Maker(random.Random):
    def __init__(self, seed, format):
        super().__init__(seed)
        self.is_html = format == "html"
        self.tags = HTML_TAGS if self.is_html else XML_TAGS

    def document(self):
        content = "".join(self.element(3) for _ in range(4))
        if self.is_html:
            return self.choice(["", "<!doctype html>"]) + content
        default = self.choice(["", ' xmlns="urn:n"', ' xmlns="urn:d"'])
        return f'<div xmlns:n="urn:n" xmlns:m="urn:m"{default}>{content}</div>'

    def element(self, depth):
        tag = self.choice(self.tags)
        names = ["class", "id", "type", "lang", "disabled", "viewBox" if self.is_html else "n:id"]
        attributes = "".join(f' {n}="{self.choice(VALUES)}"' for n in self.sample(names, 2))
        children = [
            self.element(depth - 1) if self.random() < 0.7 else self.choice(TEXTS)
            for _ in range(self.randrange(5) if depth else 0)
        ]
        return f"<{tag}{attributes}>{''.join(children)}</{tag}>"

    def selector(self, relative):
        parts = ["", "", "", "::text", " ::text", "::attr(id)"]
        starts = ["", "", "> ", "+ ", "~ ", ":scope ", ":scope > "] if relative else [""]
        return ", ".join(
            self.choice(starts) + self.chain(2) + self.choice(parts)
            for _ in range(self.choice([1, 1, 2]))
        )

    def chain(self, depth):
        chain = self.compound(depth)
        for _ in range(self.choice([0, 0, 1, 1, 2])):
            chain += self.choice([" ", " > ", " + ", " ~ "]) + self.compound(depth)
        return chain

    def compound(self, depth):
        names = ["DIV", "clippath", r"o\:p"] if self.is_html else ["n|b", "|b", "n|*", r"n\:b"]
        name = self.choice(["*"] * 8 + ["div", "span", "b", "template", *names])
        return name + "".join(self.test(depth) for _ in range(self.choice([0, 1, 1])))

    def test(self, depth):
        position = self.choice(["1", "2", "odd", "even", "-n+2", "n+2", "3n-1", "-2n+3", "0"])
        names = ["id", "class", "type", "*|id", "viewBox" if self.is_html else "n|id"]
        operator = self.choice(["=", "~=", "|=", "^=", "$=", "*="])
        flag = self.choice(["", "", " i", " s"])
        tests = [
            f"[{self.choice(names)}]",
            f'[{self.choice(names)}{operator}"{self.choice(VALUES)}"{flag}]',
            self.choice([".x", "#x", ":empty", ":root", ":lang(x)", ":disabled", ":enabled"]),
            f":{self.choice(['first', 'last', 'only'])}-{self.choice(['child', 'of-type'])}",
            f":nth-{self.choice(['', 'last-'])}{self.choice(['child', 'of-type'])}({position})",
            f':contains("{self.choice(VALUES)}")',
        ]
        if not depth or self.random() < 0.6:
            return self.choice(tests)
        inner = ", ".join(self.chain(depth - 1) for _ in range(self.choice([1, 2])))
        return self.choice(
            [
                f":is({inner})",
                f":not({inner})",
                f":has({self.choice(['', '> ', '+ ', '~ '])}{inner})",
                f":nth-{self.choice(['', 'last-'])}child({position} of {inner})",
            ]
        )


@pytest.mark.parametrize("relative", [False, True], ids=["whole-page", "relative"])
@pytest.mark.parametrize("format", ["html", "xml"])
def test_native_matching_equals_the_xpath(format, relative, seeds=range(8)):
    matched = 0
    for seed in seeds:
        maker = Maker(seed, format)
        source = maker.document()
        page = page_of(source, format)
        contexts = compile_selector("*").select(page) if relative else [page.tree]
        for _ in range(25):
            text = maker.selector(relative)
            uql = compile_selector(text, relative=relative, language="uql")
            # A branch with :xpath() sends the whole selector to Saxon, in its fastest form.
            on_saxon = maker.choice(
                [
                    {"text": uql.as_xpath(page), "language": "xpath"},
                    {"text": f"{text}, :xpath('[false()]')", "language": "uql"},
                ]
            )
            xpath = compile_selector(**on_saxon, relative=relative)
            found = uql.select_each(page, contexts)
            assert found == xpath.select_each(page, contexts), (text, source)
            matched += any(found)
    assert matched > 8 * len(seeds)
