"""One set of servers serves all tests, so each test names its own table."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import Site
from servers import Postgres, RestCatalog, Seaweed


@pytest.fixture(scope="session")
def folder() -> Iterator[Path]:
    """Yield a folder that PostgreSQL's user can enter."""
    with tempfile.TemporaryDirectory(prefix="geoberg-test-") as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture
def site(folder: Path) -> Site:
    return Site(Path(tempfile.mkdtemp(dir=folder)))


@pytest.fixture(scope="session")
def s3(folder: Path) -> Iterator[Seaweed]:
    with Seaweed(folder / "s3") as server:
        yield server


@pytest.fixture(scope="session")
def postgres(folder: Path) -> Iterator[Postgres]:
    with Postgres(folder / "postgres") as server:
        yield server


@pytest.fixture(scope="session")
def rest(folder: Path, s3: Seaweed) -> Iterator[RestCatalog]:
    with RestCatalog(folder / "rest", s3) as server:
        yield server
