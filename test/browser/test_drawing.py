"""What the page draws, and where."""

import itertools
import re

import pytest
from harness import Site
from map_fixtures import Open, draw, ingest, point, scatter
from map_page import Drawn
from playwright.sync_api import expect


def test_the_shade_follows_the_key_under_hundreds_of_row_groups(open_map: Open, site: Site) -> None:
    # Drops of ever fewer rows lie ever further east, each in 128 files.
    for drop, rows in enumerate([8000, 2000, 600, 200]):
        geometries = scatter(rows, (10 * drop, 0, 10 * drop + 9, 20), drop)
        ingest(site, "gis.buckets", geometries, "--partition-by", "bucket(128, asset_id)", first_id=10_000 * drop)
    page = open_map(draw(site, "gis.buckets"))
    script = "(steps) => steps.map((step) => [step.textContent, step.style.backgroundColor])"
    key = page.page.locator("#ramp li").evaluate_all(script)
    page.page.get_by_label("Sampled rows").uncheck()
    page.page.get_by_label("Row groups").uncheck()
    page.page.get_by_label("Read by the window").uncheck()
    west, _, east, _ = page.sight()
    colours = set()
    for x in (4.5, 14.5, 24.5, 34.5):
        across = 0.005 + 0.99 * (x - west) / (east - west)
        page.settle()
        colour = page.colour(across, 0.5)
        page.page.mouse.click(*page.pixel(across, 0.5))
        share = 100 * page.check().rows / 10_800
        assert colour == next(shade for label, shade in key if label[0] == "≥" or share < float(label[1:-1])), share
        colours.add(colour)
    assert len(colours) == 4


def test_outlines_do_not_hide_a_row(open_map: Open, site: Site) -> None:
    corners = [point(-1, -1), point(11, 11)]
    ingest(site, "gis.crowded", [*scatter(600, (0, 0, 10, 10)), *corners], "--partition-by", "bucket(256, asset_id)")
    page = open_map(draw(site, "gis.crowded"))
    script = """(canvas) => {
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const isDark = (i) => data[i + 3] > 0 && Math.max(data[i], data[i + 1], data[i + 2]) < 130;
        return data.filter((_, i) => i % 4 === 0 && isDark(i)).length;
    }"""
    page.enter("bbox", "-2,-2,12,12")
    with_rows = page.canvas.evaluate(script)
    page.page.get_by_label("Sampled rows").uncheck()
    page.settle()
    assert with_rows - page.canvas.evaluate(script) > 600, "each row darkens pixels that the outlines leave light"


def test_show_all_has_large_features_and_ignores_a_stray_row(open_map: Open, site: Site) -> None:
    river = {"type": "LineString", "coordinates": [[4, 44], [13, 51]]}
    ingest(site, "gis.stray", [*scatter(2000, (8, 47, 9, 48)), river, point(0, 0)])
    page = open_map(draw(site, "gis.stray"))
    west, south, east, north = page.sight()
    assert -10 < west < 4 and 40 < south < 44 and 13 < east < 30 and 51 < north < 55
    page.press("Show outliers")
    west, south, _, north = page.sight()
    assert west < 0 and south < 0 and north > 51


def test_a_place_is_found_and_named_in_the_tables_units(open_map: Open, site: Site) -> None:
    ingest(site, "gis.feet", scatter(500, (980e3, 190e3, 1000e3, 210e3)), "--srid", "2263", "--partition-by", "none")
    page = open_map(draw(site, "gis.feet"))
    expect(page.page.locator("#crs")).to_have_text("EPSG:2263, unit: US survey foot")
    expect(page.page.get_by_role("button", name="Show outliers")).to_be_hidden()
    page.page.evaluate("""() => {
        window.labels = [];
        const { fillText } = CanvasRenderingContext2D.prototype;
        CanvasRenderingContext2D.prototype.fillText = function (text, ...at) {
            labels.push(text);
            fillText.call(this, text, ...at);
        };
    }""")
    page.enter("width", "1000")
    expect(page.page.locator("#ground")).to_have_text("(300 m)")
    labels = page.page.evaluate("labels")
    assert {"990000", "200000"} <= set(labels) and re.fullmatch(r"\d+ k?m", labels[-1]), "axes and a scale bar"

    page.enter("centre", "2000000, 500000")
    assert page.place(0.5, 0.5) == pytest.approx([2e6, 5e5], abs=100)
    page.enter("bbox", "10,0,-10,5")
    expect(page.page.get_by_role("alert")).to_contain_text("no antimeridian")


def test_nothing_overlaps_or_overflows_in_a_small_window(open_map: Open, campus: Drawn) -> None:
    page = open_map(campus)
    parts = page.page.locator("h1, h2, p:visible:not(.command), canvas, label:visible, button:visible, .ramp, #command")
    for width, height in [(320, 568), (480, 400), (740, 360), (1280, 500)]:
        page.page.set_viewport_size({"width": width, "height": height})
        page.settle()
        boxes = parts.evaluate_all("(all) => all.map((each) => each.getBoundingClientRect().toJSON())")
        assert page.page.evaluate("document.documentElement.scrollWidth") <= width
        for a, b in itertools.combinations(boxes, 2):
            across = min(a["right"], b["right"]) - max(a["left"], b["left"])
            down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
            assert min(across, down) < 0.5, (width, a, b)
        west, south, east, north = page.sight()
        assert west < 139.7001 and south < 35.6801 and east > 139.7061 and north > 35.6851, "all rows stay in sight"
        page.page.mouse.move(0, 0)
