import re

import pytest

from webquery.cli.main import COMMANDS, run


@pytest.mark.parametrize("name", COMMANDS)
def test_the_short_help_names_every_flag_and_explains_the_common_ones(name, capsys):
    def flags(text):
        return set(re.findall(r"(?<=\s)--[a-z][a-z-]*[a-z](?=\s)", text))

    assert run([name, "--help"]) == 0
    full = capsys.readouterr().out
    assert run([name, "-h"]) == 0
    explained, _, named = capsys.readouterr().out.partition("More flags")
    assert flags(explained + named) == flags(full)
    assert full.startswith(explained)
    assert ("--max-bytes" in named) == ("--max-bytes" in full)
    assert "x>=" not in full
