"""Turns what `tmux capture-pane -e` prints into an image."""
import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Iterator, Optional

from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, int, int]

WIDE, HIGH, MARGIN = 9, 18, 10
BASIC = [(0, 0, 0), (205, 49, 49), (13, 188, 121), (205, 185, 16), (36, 114, 200), (188, 63, 188),
         (17, 168, 205), (229, 229, 229)]
DARK, LIGHT = (24, 24, 27), (255, 255, 255)
# Which edges of its cell a line glyph reaches: left, right, up, down.
ARMS = {"─": "lr", "│": "ud", "┌": "rd", "┐": "ld", "└": "ru", "┘": "lu", "├": "udr", "┤": "udl",
        "┬": "lrd", "┴": "lru", "┼": "lrud"}


@dataclass(frozen=True)
class Pen:
    ink: Optional[Colour] = None
    paper: Optional[Colour] = None
    bold: bool = False
    reverse: bool = False


def xterm(number: int) -> Colour:
    if number < 16:
        return BASIC[number % 8]
    if number >= 232:
        grey = 8 + 10 * (number - 232)
        return grey, grey, grey
    steps, cube = (0, 95, 135, 175, 215, 255), number - 16
    return steps[cube // 36], steps[cube // 6 % 6], steps[cube % 6]


def restyle(pen: Pen, codes: list[int]) -> Pen:
    while codes:
        code = codes.pop(0)
        if code in (0, 1, 7, 22, 27):
            pen = {0: Pen(), 1: replace(pen, bold=True), 7: replace(pen, reverse=True),
                   22: replace(pen, bold=False), 27: replace(pen, reverse=False)}[code]
        elif 30 <= code <= 49:
            colour = None if code % 10 == 9 else xterm(codes[1] if code % 10 == 8 else code % 10)
            codes = codes[2:] if code % 10 == 8 else codes
            pen = replace(pen, ink=colour) if code < 40 else replace(pen, paper=colour)
    return pen


def cells(screen: str) -> Iterator[tuple[int, int, str, Pen]]:
    pen = Pen()
    for row, line in enumerate(screen.splitlines()):
        col = 0
        for codes, glyph in re.findall(r"\x1b\[([\d;]*)m|(.)", line):
            if glyph:
                yield row, col, glyph, pen
                col += 2 if unicodedata.east_asian_width(glyph) in "WF" else 1
            else:
                pen = restyle(pen, [int(code or 0) for code in codes.split(";")])


def draw(screen: str, cols: int, rows: int, light: bool = False) -> Image.Image:
    paper, ink = (LIGHT, DARK) if light else (DARK, BASIC[7])
    image = Image.new("RGB", (cols * WIDE + 2 * MARGIN, rows * HIGH + 2 * MARGIN), paper)
    page = ImageDraw.Draw(image)
    fonts = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", 15) for weight in ("", "-Bold")]
    for row, col, glyph, pen in cells(screen):
        fore, back = pen.ink or ink, pen.paper or paper
        fore, back = (back, fore) if pen.reverse else (fore, back)
        x, y = MARGIN + col * WIDE, MARGIN + row * HIGH
        right, bottom, middle = x + WIDE - 1, y + HIGH - 1, (x + WIDE // 2, y + HIGH // 2)
        page.rectangle((x, y, right, bottom), back)
        if glyph in ARMS:
            ends = {"l": (x, middle[1]), "r": (right, middle[1]), "u": (middle[0], y),
                    "d": (middle[0], bottom)}
            for arm in ARMS[glyph]:
                page.line((middle, ends[arm]), fore)
        elif "▁" <= glyph <= "█":
            height = HIGH * (ord(glyph) - ord("▁") + 1) // 8
            page.rectangle((x, bottom + 1 - height, right, bottom), fore)
        else:
            page.text((x, y), glyph, fore, fonts[pen.bold])
    return image
