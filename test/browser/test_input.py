"""The mouse, the keyboard, touch, the fields and the browser's history."""

import re

import pytest
from map_fixtures import Open
from map_page import Drawn, MapPage, numbers
from playwright.sync_api import expect


def width_in_sight(page: MapPage) -> float:
    """Return how much x the plot shows."""
    west, _, east, _ = page.sight()
    return east - west


def test_the_keyboard_moves_the_window_and_the_view(open_map: Open, campus: Drawn) -> None:
    page = open_map(campus)
    page.page.get_by_role("button", name="Zoom out").focus()
    for key in ("Tab", "Tab", "Enter"):
        page.page.keyboard.press(key)
    expect(page.canvas).to_be_focused()
    x, y = numbers(page.value("centre"))
    assert [x, y] == pytest.approx(page.place(0.5, 0.5), abs=2e-5)
    size = page.value("width")

    for key in ["ArrowRight"] * 5 + ["ArrowUp"] * 40:
        page.page.keyboard.press(key)
    moved = numbers(page.value("centre"))
    assert moved[0] > x and moved[1] > y and page.value("width") == size
    assert page.sight()[1] < moved[1] < page.sight()[3], "the view follows"
    page.check()

    wide = width_in_sight(page)
    page.page.keyboard.press("+")
    assert width_in_sight(page) == pytest.approx(wide / 2, rel=0.02)
    west = page.sight()[0]
    page.page.keyboard.press("Shift+ArrowLeft")
    assert page.sight()[0] < west and numbers(page.value("centre")) == moved


def test_only_a_plain_left_click_moves_the_window(open_map: Open, campus: Drawn) -> None:
    page = open_map(campus)
    mouse, bbox = page.page.mouse, page.value("bbox")
    mouse.click(*page.pixel(0.3, 0.3), button="right")
    mouse.click(*page.pixel(0.3, 0.3), button="middle")

    def drag(start: float, end: float) -> None:
        mouse.move(*page.pixel(start, start))
        mouse.down()
        mouse.move(*page.pixel(end, end), steps=3)
        mouse.up()

    grabbed = page.place(0.3, 0.3)
    drag(0.3, 0.6)
    assert page.place(0.6, 0.6) == pytest.approx(grabbed, abs=2e-5)
    assert page.value("bbox") == bbox

    (west, north), (east, south) = page.place(0.5, 0.5), page.place(0.7, 0.7)
    page.page.keyboard.down("Shift")
    drag(0.5, 0.7)
    assert numbers(page.value("bbox")) == pytest.approx([west, south, east, north], abs=2e-5)
    page.check()


def test_a_pinch_zooms_about_the_fingers_and_a_tap_moves_the_window(open_map: Open, campus: Drawn) -> None:
    page = open_map(campus, width=390, height=844, touch=True)
    bbox, between, wide = page.value("bbox"), page.place(0.4, 0.5), width_in_sight(page)
    touch = page.page.context.new_cdp_session(page.page)
    for kind, reach in [("touchStart", 0.1), ("touchMove", 0.2), ("touchMove", 0.3)]:
        fingers = [page.pixel(0.4 + side * reach, 0.5) for side in (-1, 1)]
        points = [{"id": i, "x": x, "y": y} for i, (x, y) in enumerate(fingers)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert width_in_sight(page) == pytest.approx(wide / 3, rel=0.03)
    assert page.place(0.4, 0.5) == pytest.approx(between, abs=4e-5)
    assert page.value("bbox") == bbox

    page.page.touchscreen.tap(*page.pixel(0.4, 0.5))
    assert numbers(page.value("centre")) == pytest.approx(between, abs=4e-5)
    page.check()


def test_a_wrong_field_is_named_and_counts_nothing(open_map: Open, campus: Drawn) -> None:
    page = open_map(campus)
    sight, centre = page.sight(), page.value("centre")
    wrong = {
        "bbox": ["", "1,2,3", "1,2,3,", "0,5,1,4", "200,0,100,1", "0,0,1e999,1"],
        "centre": ["", "139.7", "east, north"],
        "width": ["", "-1", "1e308", "361", "NaN", "0x10"],
    }
    for field, texts in wrong.items():
        for text in texts:
            page.field(field).fill(text)
            expect(page.field(field)).to_have_attribute("aria-invalid", "true")
            shown = page.page.locator("body").inner_text()
            assert "This window reads" not in shown and "NaN" not in shown and "--bbox=" not in shown, (field, text)
        expect(page.page.get_by_role("alert")).to_contain_text(field.replace("bbox", "MINX"))

    page.press("Show window")
    west, south, east, north = page.sight()
    assert west < numbers(centre)[0] < east and south < numbers(centre)[1] < north, "the map is not flipped"
    for width in ("0", "360", "0.001"):
        page.enter("width", width)
        page.press("Show window")
        page.check()
    assert numbers(page.value("centre")) == pytest.approx(numbers(centre))
    page.press("Show all")
    assert page.sight() == sight


def test_the_figures_match_the_fields_after_going_back(open_map: Open, campus: Drawn) -> None:
    page = open_map(campus)
    page.enter("width", "0.003")
    bbox, reads = page.value("bbox"), page.check()
    expect(page.page).to_have_url(re.compile(re.escape(f"#bbox={bbox}") + "$"))
    page.field("width").fill("-1")
    page.page.goto("about:blank")
    page.page.go_back()
    page.settle()
    assert (page.value("bbox"), page.value("width"), page.check()) == (bbox, "0.003", reads)

    page.page.goto(f"{campus.path.as_uri()}#bbox=139,35,140,36")
    expect(page.field("width")).to_have_value("1")
    assert page.check().rows == 12000
    page.page.go_back()
    expect(page.field("bbox")).to_have_value(bbox)
