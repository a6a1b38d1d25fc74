"""One Java process and one warehouse serve all tables."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import Site
from library import Library, start_library


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--seed", type=int, default=1, help="the first table's seed; each further table takes the next")
    parser.addoption("--tables", type=int, default=15, help="how many random tables to build")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "seed" in metafunc.fixturenames:
        first = metafunc.config.getoption("seed")
        metafunc.parametrize("seed", range(first, first + metafunc.config.getoption("tables")))


@pytest.fixture(scope="session")
def site() -> Iterator[Site]:
    """Yield the site whose warehouse Java shares."""
    with tempfile.TemporaryDirectory(prefix="geoberg-test-") as folder:
        yield Site(Path(folder))


@pytest.fixture(scope="session")
def library(site: Site) -> Iterator[Library]:
    """Yield Iceberg's Java library."""
    with start_library(site) as running:
        yield running
