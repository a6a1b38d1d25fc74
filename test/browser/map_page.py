"""Drives a map page as a user does, and reads back only what it shows."""

import re
from dataclasses import dataclass
from pathlib import Path

from harness import Site
from playwright.sync_api import Locator, Page, expect

# The room that the labels take, to the left of a plot and below it.
GUTTER = 20
NUMBER = r"([\d,]+)"


@dataclass(frozen=True)
class Reads:
    """What a window reads."""

    rows: int
    row_groups: int
    files: int


@dataclass(frozen=True)
class Drawn:
    """A table, and the page that `geoberg map` wrote for it."""

    site: Site
    table: str
    path: Path

    def export(self, bbox: str) -> Reads:
        """Return what an export of a window reads."""
        result = self.site.json("export", self.table, f"--bbox={bbox}", "-o", "window.geojson")
        return Reads(result["rows_read"], result["row_groups_read"], result["files_read"])


def numbers(text: str) -> list[float]:
    """Parse numbers with commas between them."""
    return [float(part) for part in text.split(",")]


class MapPage:
    """An open page. Places on a plot are given as shares of its width and height, from the top left."""

    def __init__(self, page: Page, drawn: Drawn) -> None:
        self.page = page
        self.drawn = drawn
        self.now = page.locator("section").last
        self.canvas = self.now.locator("canvas")
        page.goto(drawn.path.as_uri())
        self.settle()

    def settle(self) -> None:
        """Wait until what was asked for has been drawn."""
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def field(self, name: str) -> Locator:
        """Return the field bbox, centre or width."""
        return self.page.locator(f"#{name}")

    def value(self, name: str) -> str:
        """Return a field's text."""
        return str(self.field(name).input_value())

    def enter(self, name: str, text: str) -> None:
        """Replace a field's text, and press Enter."""
        self.field(name).fill(text)
        self.field(name).press("Enter")
        self.settle()

    def press(self, button: str) -> None:
        """Click a button by its label."""
        self.page.get_by_role("button", name=button, exact=True).click()
        self.settle()

    def reads(self, panel: Locator | None = None) -> Reads:
        """Return a panel's figures."""
        text = (panel or self.now).locator(".reads").inner_text()
        found = re.search(f"reads {NUMBER} rows? .*: {NUMBER} row groups? in {NUMBER} files?", text)
        assert found, text
        return Reads(*(int(number.replace(",", "")) for number in found.groups()))

    def check(self) -> Reads:
        """Require the figures to be those of an export of the window in the field, and return them."""
        assert self.reads() == self.drawn.export(self.value("bbox"))
        expect(self.page.locator("#problem")).to_be_hidden()
        return self.reads()

    def pixel(self, across: float, down: float) -> tuple[float, float]:
        """Return where in the browser's window a point of the plot is."""
        self.canvas.scroll_into_view_if_needed()
        box = self.canvas.bounding_box()
        assert box
        return box["x"] + GUTTER + across * (box["width"] - GUTTER), box["y"] + down * (box["height"] - GUTTER)

    def place(self, across: float, down: float) -> list[float]:
        """Return the coordinates that the page shows under the mouse."""
        self.page.mouse.move(0, 0)
        self.page.mouse.move(*self.pixel(across, down))
        return numbers(self.now.locator(".pointer").inner_text().split("·")[0])

    def sight(self) -> list[float]:
        """Return the box that the plot shows, but for a sliver at each edge."""
        return self.place(0.005, 0.995) + self.place(0.995, 0.005)

    def colour(self, across: float, down: float) -> str:
        """Return the colour of a point of the plot, as CSS writes it."""
        script = """(canvas, [gutter, across, down]) => {
            const [x, y] = [gutter + across * (canvas.width - gutter), down * (canvas.height - gutter)];
            return `rgb(${canvas.getContext("2d").getImageData(x, y, 1, 1).data.slice(0, 3).join(", ")})`;
        }"""
        return str(self.canvas.evaluate(script, [GUTTER, across, down]))
