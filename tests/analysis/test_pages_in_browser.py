"""Reports in a real browser, with names that a page or a plot could take for code."""

from dataclasses import replace

import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import wampimuk

NAMES = ["<script>alert(1)</script>", "=1+1", "$\\frac$"]


@pytest.fixture
def lettering(monkeypatch):
    """All the text in the figures that a test saves. None of it may be read as mathematics."""
    seen, save = set(), Figure.savefig

    def spy(figure, *arguments, **more):
        save(figure, *arguments, **more)
        texts = [text for text in figure.findobj(Text) if text.get_text()]
        assert not any(text.get_parse_math() for text in texts)
        seen.update(text.get_text() for text in texts)

    monkeypatch.setattr(Figure, "savefig", spy)
    return seen


@pytest.fixture
def table(tmp_path):
    rows = [f"{name},{word},{1 + k}" for name in [*NAMES, "x" * 200] for k, word in enumerate([*NAMES, "cup"])]
    (path := tmp_path / "scenes.csv").write_text("\n".join(["scene,object,count", *rows]))
    return path


def test_a_simulation_shows_names_as_text(tmp_path, table, lettering, request):
    agents = dict(zip(NAMES, ["passive", "optimal", "natural"], strict=True))
    wampimuk.simulate(table, agents, runs=20, out=tmp_path / "out")
    assert set(NAMES) <= lettering
    text = request.getfixturevalue("browser")(tmp_path / "out/report.html")
    situations = text[text.rindex("situation\t") :]
    assert all(f"\n{name}\t" in situations for name in NAMES)


def test_a_sweep_shows_names_as_text(tmp_path, table, lettering, request):
    worlds = [replace(wampimuk.load_world(table), name=name) for name in NAMES]
    wampimuk.sweep(world=worlds, agent=["passive", "optimal"], coverage=[0.5, 1], runs=20, out=tmp_path / "out")
    assert {*NAMES, "theory (exact)", "Speed-up"} <= lettering
    text = request.getfixturevalue("browser")(tmp_path / "out/report.html")
    assert all(f"\n{name}\t" in text for name in NAMES)
    assert "Speed-up over passive against coverage" in text


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        (NAMES[0], "a dialog opened"),
        ("<script>missing()</script>", "console"),
        ("<img src='absent.png'>", "requests"),
        ("<div style='width: 500px'>wide</div>", "pixels wide"),
        ("<p style='font-size: 9px'>small</p>", "small text"),
    ],
)
def test_the_check_finds_faults(tmp_path, browser, body, fault):
    page = tmp_path / "page.html"
    page.write_text(f"<!doctype html><meta name='viewport' content='width=device-width, initial-scale=1'>{body}")
    with pytest.raises(AssertionError, match=fault):
        browser(page)
