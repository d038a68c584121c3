import warnings

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.image import imread

from wampimuk.analysis.reports.page import Page
from wampimuk.base import fonts

RARE = "\U00030edd"  # a Chinese character that ordinary fonts lack


@pytest.fixture
def install(monkeypatch, tmp_path):
    """Leave only Matplotlib's own fonts. install() adds one that draws RARE as a solid square."""
    own = [font for font in font_manager.fontManager.ttflist if "mpl-data" in font.fname]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", own)
    monkeypatch.setattr(fonts, "FAMILIES", (*fonts.FAMILIES, "Squares"))

    def install():
        pen = TTGlyphPen(None)
        pen.moveTo((0, 0))
        for corner in (0, 1000), (1000, 1000), (1000, 0):
            pen.lineTo(corner)
        pen.closePath()
        font = FontBuilder(1000)
        font.setupGlyphOrder([".notdef", "square"])
        font.setupCharacterMap({ord(RARE): "square"})
        font.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "square": pen.glyph()})
        font.setupHorizontalMetrics({".notdef": (1000, 0), "square": (1000, 0)})
        font.setupHorizontalHeader(ascent=1000, descent=0)
        font.setupNameTable({"familyName": "Squares", "styleName": "Regular", "psName": "Squares"})
        font.setupOS2()
        font.setupPost()
        font.save(tmp_path / "squares.ttf")
        font_manager.fontManager.addfont(tmp_path / "squares.ttf")

    fonts.font_for.cache_clear()
    yield install
    fonts.font_for.cache_clear()


def draw(folder):
    """The black pixels in a figure whose one tick is named RARE, at 65 pixels to the em."""
    page = Page(folder, "Names")
    with warnings.catch_warnings(action="error", category=UserWarning):
        for name in "ab":
            with page.figure(name, "", (2, 2)) as figure:
                axes = figure.subplots()
                axes.bar([RARE], [0])
                axes.set(yticks=[], frame_on=False)
                axes.tick_params(length=0, labelsize=36)
    page.write()
    return (imread(folder / "figures/a.png")[..., 0] < 0.5).sum()


def test_an_installed_font_draws_the_name(install, tmp_path, caplog):
    install()
    assert draw(tmp_path) == pytest.approx(65**2, rel=0.05)
    assert not caplog.messages


def test_a_picture_leaves_the_usual_font_only_for_a_name_that_needs_it(install):
    install()
    assert [fonts.font_for(text, 13).getname()[0] for text in ("cup", RARE)] == ["DejaVu Sans", "Squares"]


def test_one_note_where_no_font_has_the_name(install, tmp_path, caplog):
    draw(tmp_path)
    (note,) = caplog.messages
    assert RARE in note and "install a font" in note
