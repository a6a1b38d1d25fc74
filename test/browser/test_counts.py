"""The page's figures are those of export and status."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from harness import BINARY, Site
from map_fixtures import Open, draw, ingest, point, scatter
from map_page import Drawn, Reads, numbers
from playwright.sync_api import expect

SQUARE = (0, 0, 10, 10)


def score(site: Site, table: str) -> str:
    """Return the score as status prints it."""
    found = re.search(r"a typical window reads ([\d.]+%)", site.run("status", table).stdout)
    assert found
    return found[1]


def test_every_window_counts_as_its_export(open_map: Open, campus: Drawn) -> None:
    page = open_map(campus)
    seen = {page.check()}
    for across, down in [(0.3, 0.3), (0.5, 0.5), (0.7, 0.62), (0.01, 0.01)]:
        place = page.place(across, down)
        page.page.mouse.click(*page.pixel(across, down))
        assert numbers(page.value("centre")) == pytest.approx(place, abs=2e-5)
        seen.add(page.check())
    for field, text in [
        ("centre", "139.70312345 35.68254321"),
        ("width", "0.002"),
        ("bbox", "139.7,35.68,139.71,35.69"),
    ]:
        page.enter(field, text)
        assert page.value(field) == text
        seen.add(page.check())
    assert page.value("centre") == "139.705, 35.685"
    assert {0, 12000} < {reads.rows for reads in seen}


def test_a_window_that_only_touches_an_edge_reads_it(open_map: Open, site: Site) -> None:
    ingest(site, "gis.edge", [point(0.1, 0.1), point(0.30000000000000004, 0.7)])
    page = open_map(draw(site, "gis.edge"))
    for min_x, rows in [("0.30000000000000004", 2), ("0.3000000000000001", 0)]:
        page.enter("bbox", f"{min_x},0,1,1")
        assert page.check().rows == rows


def test_a_window_across_the_antimeridian_counts_both_sides(open_map: Open, pacific: Drawn) -> None:
    page = open_map(pacific)
    west, _, east, _ = page.sight()
    assert 170 < west < 176 and -177 < east < -170, "the two sides are drawn as neighbours"
    page.enter("width", "1")
    page.enter("centre", "179.9, -17")
    assert page.value("bbox") == "179.4,-17.5,-179.6,-16.5"
    assert page.check().files == 2
    page.enter("bbox", "170,-20,-170,-10")
    assert page.check().rows == 7000
    page.page.mouse.click(*page.pixel(0.7, 0.5))
    assert -180 < numbers(page.value("centre"))[0] < -177
    page.check()


@pytest.mark.parametrize("version", ["2", "3"])
def test_deleted_rows_are_read_but_not_live(open_map: Open, site: Site, version: str) -> None:
    table = f"gis.upserted{version}"
    site.run("table", "create", table, "--partition-by", "none", "--format-version", version)
    ingest(site, table, scatter(5000, SQUARE))
    ingest(site, table, scatter(3000, SQUARE, seed=2), "--mode", "upsert")
    page = open_map(draw(site, table))
    expect(page.now.locator(".holds")).to_contain_text("5,000 rows, and 3,000 deleted but stored")
    page.check()
    page.enter("bbox", "0,0,10,10")
    assert page.check().rows == 8000

    site.run("compact", table, "--force")
    page = open_map(draw(site, table))
    expect(page.page.locator(".holds")).to_have_text(
        [re.compile("^5,000 rows, and 3,000"), re.compile("^5,000 rows ·")]
    )


def test_rows_with_no_box_are_read_by_every_window(open_map: Open, site: Site) -> None:
    empty = {"type": "Polygon", "coordinates": []}
    ingest(site, "gis.boxless", [empty])
    page = open_map(draw(site, "gis.boxless"))
    assert page.check() == Reads(1, 1, 1)
    ingest(site, "gis.boxless", [*scatter(4000, SQUARE), empty], first_id=1)
    page = open_map(draw(site, "gis.boxless"))
    page.check()
    page.enter("centre", "50, 50")
    assert page.check().files == 2


def test_a_native_column_is_counted_by_its_own_bounds(open_map: Open, site: Site) -> None:
    site.run("table", "create", "gis.native", "--partition-by", "none", "--geometry", "geometry", "--box", "none")
    ingest(site, "gis.native", scatter(6000, SQUARE))
    assert 0 < open_map(draw(site, "gis.native")).check().rows < 6000


def test_an_unreadable_past_leaves_the_present(open_map: Open, site: Site) -> None:
    ingest(site, "gis.lost", scatter(100, SQUARE))
    (replaced,) = site.warehouse.glob("**/lost/data/*.parquet")
    site.run("compact", "gis.lost", "--force")
    replaced.unlink()
    assert replaced.name in site.run("map", "gis.lost", "-o", "-").stderr
    page = open_map(draw(site, "gis.lost"))
    expect(page.page.locator("section")).to_have_count(1)
    assert page.check().rows == 100


def test_before_is_the_last_compaction_and_later_drops_are_named(open_map: Open, site: Site) -> None:
    table, bbox = "gis.history", "4,4,4.1,4.1"
    for drop in range(4):
        ingest(site, table, scatter(2000, SQUARE, drop), first_id=2000 * drop)
    expect(open_map(draw(site, table)).page.locator("section")).to_have_count(1)

    site.run("compact", table, "--force")
    score_before, reads_before = score(site, table), draw(site, table).export(bbox)
    site.run("compact", table, "--force", "--sort", "hilbert")
    score_after = score(site, table)
    for drop in (4, 5):
        ingest(site, table, scatter(1500, SQUARE, drop), first_id=2000 * drop)

    page = open_map(draw(site, table))
    expect(page.page.locator("h2")).to_have_text(
        [
            f"Before the last compaction: a typical window reads {score_before}",
            f"Now: a typical window reads {score(site, table)}",
        ]
    )
    history = page.page.locator("#history")
    expect(history).to_contain_text(
        f"rewrote 1 file into 1 and took a typical window from {score_before} to {score_after}"
    )
    expect(history).to_contain_text("Since then, 2 commits added 3,000 rows in 2 files.")
    expect(page.page.get_by_label("Added since")).to_be_visible()
    page.enter("bbox", bbox)
    assert page.reads(page.page.locator("section").first) == reads_before != page.check()


def test_a_name_stays_text_and_the_command_runs_as_shown(open_map: Open, site: Site) -> None:
    table = "gis.it's $(echo a) <b>&amp;<!--"
    ingest(site, table, scatter(10, SQUARE))
    ingest(site, table, [point(530000, 180000)], "--srid", "27700", "--allow-mixed-srid", first_id=10)
    page = open_map(draw(site, table))
    expect(page.page.locator("h1")).to_have_text(table)
    expect(page.page.locator("#crs")).to_contain_text("EPSG:27700, EPSG:4326")
    page.enter("bbox", "-1,-1,10,10")
    page.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.press("Copy")
    expect(page.page.locator("#copy")).to_have_text("Copied")
    command = page.page.evaluate("navigator.clipboard.readText()")
    env = site.env | {"PATH": f"{Path(BINARY).parent}:{site.env['PATH']}"}
    output = subprocess.check_output(f"{command} --json", shell=True, cwd=site.dir, env=env)
    assert json.loads(output)["rows_read"] == page.reads().rows == 10
