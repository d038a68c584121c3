"""Fonts for names in scripts that Matplotlib's own font lacks, in pictures and in figures."""

from functools import lru_cache

from matplotlib import font_manager
from PIL import ImageFont

_NOTO_SCRIPTS = (
    *("CJK SC", "CJK JP", "SC", "JP", "KR", "Arabic", "Hebrew", "Devanagari", "Bengali", "Gujarati", "Gurmukhi"),
    *("Kannada", "Malayalam", "Tamil", "Telugu", "Sinhala", "Thai", "Khmer", "Myanmar", "Ethiopic"),
)
FAMILIES = (
    "DejaVu Sans",  # comes with Matplotlib
    *(f"Noto Sans {script}" for script in _NOTO_SCRIPTS),
    *("WenQuanYi Zen Hei", "Droid Sans Fallback", "FreeSerif"),  # Linux
    "Arial Unicode MS",  # macOS
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI", "Leelawadee UI", "Ebrima"),  # Windows
)


def installed_families() -> list[str]:
    """Those of `FAMILIES` that Matplotlib lists. It draws each character in the first that has it."""
    installed = set(font_manager.get_font_names())
    return [family for family in FAMILIES if family in installed]


@lru_cache(1024)
def font_for(text: str, size: int) -> ImageFont.FreeTypeFont:
    """The first family that has the most of these characters, since Pillow draws a text in one font."""

    def characters_in(path: str) -> int:
        font = font_manager.get_font(path)
        return sum(font.get_char_index(ord(character)) > 0 for character in text)

    paths = [font_manager.findfont(font_manager.FontProperties(family=[family])) for family in installed_families()]
    return ImageFont.truetype(max(paths, key=characters_in), size)
