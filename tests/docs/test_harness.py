import pytest
from docs.examples import blocks, commands, matches


@pytest.mark.parametrize(
    ("expected", "actual", "same"),
    [
        ("a  b\n──  ─", "a      b\n─────  ─\n", True),
        ("a\n...\nd", "a\nb\nc\nd", True),
        ("a\n...\nd", "a\nd", True),
        ("took ... ms", "took 12 ms", True),
        ("a\nb", "a\nb\nc", False),
        ("a\n...\nd", "a\nb\nc", False),
        ("", "Error: no", False),
    ],
)
def test_output_is_compared_but_for_padding_and_wildcards(expected, actual, same):
    assert matches(expected, actual) is same


def test_a_command_runs_on_while_a_quote_is_open():
    page = '<!-- needs: git -->\n```console\n$ echo "it\'s\n  two" \\\n  x\nout\n$ true\n```\n'
    (block,) = blocks(page)
    assert block.marks == {"needs": "git"}
    assert list(commands(block)) == [(3, 'echo "it\'s\n  two" \\\n  x', "out"), (7, "true", "")]
