import pytest

from webquery.cli.main import run
from webquery.demo.tour import all_stops
from webquery.demo.web import DemoWeb
from webquery.errors import Error


def test_the_tour_runs_whatever_the_users_settings(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("WEBQUERY_MAX_PAGES", "1")
    monkeypatch.chdir(tmp_path)
    status = run(["demo"])
    out, err = capsys.readouterr()
    assert status == 0, err
    assert all(stop.title in out for stop in all_stops())
    assert "The Voyage of the Beagle" in out
    assert "short-of-total" in err
    assert list(tmp_path.iterdir()) == []


def test_a_port_in_use_is_told(site):
    with pytest.raises(Error, match="--port"):
        DemoWeb(int(site.server.rpartition(":")[2]))
