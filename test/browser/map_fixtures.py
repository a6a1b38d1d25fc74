"""Chromium, and generated tables with their maps."""

import json
import os
import random
import shutil
from collections.abc import Callable, Iterator
from typing import Any

import pytest
from harness import Site
from map_page import Drawn, MapPage
from playwright.sync_api import Browser, sync_playwright

Geometry = dict[str, Any]
Open = Callable[..., MapPage]

# Keeps Chromium from calling home.
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    """Yield the system's Chromium."""
    path = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert path, "install Chromium, or set CHROMIUM to its path"
    with sync_playwright() as playwright:
        # As root it starts only without its sandbox.
        yield playwright.chromium.launch(executable_path=path, args=QUIET, chromium_sandbox=os.geteuid() != 0)


@pytest.fixture
def open_map(browser: Browser) -> Iterator[Open]:
    """Yield a function that opens a page, and fail if one has an error or asks for anything but itself."""
    faults: list[str] = []

    def open_page(drawn: Drawn, width: int = 1280, height: int = 800, touch: bool = False) -> MapPage:
        page = browser.new_context(viewport={"width": width, "height": height}, has_touch=touch).new_page()
        own = drawn.path.as_uri()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
        page.on("request", lambda request: None if request.url.startswith(own) else faults.append(request.url))
        return MapPage(page, drawn)

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not faults


@pytest.fixture(scope="session")
def site(tmp_path_factory: pytest.TempPathFactory) -> Site:
    """Return the site that all tables share."""
    return Site(tmp_path_factory.mktemp("map"))


def point(x: float, y: float) -> Geometry:
    """Return a GeoJSON point."""
    return {"type": "Point", "coordinates": [x, y]}


def scatter(count: int, box: tuple[float, float, float, float], seed: int = 1) -> list[Geometry]:
    """Return points spread evenly over a box."""
    draw = random.Random(seed)
    return [point(draw.uniform(box[0], box[2]), draw.uniform(box[1], box[3])) for _ in range(count)]


def ingest(site: Site, table: str, geometries: list[Geometry], *flags: str, first_id: int = 0) -> None:
    """Load geometries as one drop. A new table is unpartitioned unless the flags say otherwise."""
    features = ({"type": "Feature", "id": i, "geometry": each} for i, each in enumerate(geometries, first_id))
    (site.dir / "drop.geojsonl").write_text("".join(json.dumps(feature) + "\n" for feature in features))
    site.run("ingest", table, "drop.geojsonl", *(flags or ("--partition-by", "none")))


def draw(site: Site, table: str) -> Drawn:
    """Write a table's map to a new file."""
    path = site.dir / f"map-{len(list(site.dir.glob('*.html')))}.html"
    site.run("map", table, "-o", path)
    return Drawn(site, table, path)


# About 500 m wide, so that three decimals of a degree miss a window.
CAMPUS = (139.7001, 35.6801, 139.7061, 35.6851)


@pytest.fixture(scope="session")
def campus(site: Site) -> Drawn:
    """Return a small area, loaded as four drops and compacted."""
    for drop in range(4):
        ingest(site, "gis.campus", scatter(3000, CAMPUS, drop), first_id=3000 * drop)
    site.run("compact", "gis.campus", "--force")
    return draw(site, "gis.campus")


@pytest.fixture(scope="session")
def pacific(site: Site) -> Drawn:
    """Return a file on each side of the antimeridian."""
    ingest(site, "gis.pacific", scatter(4000, (176, -19, 180, -16)))
    ingest(site, "gis.pacific", scatter(3000, (-180, -19, -177, -16)), first_id=4000)
    return draw(site, "gis.pacific")
