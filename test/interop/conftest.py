"""Fixtures for the tests against other engines."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import Site


@pytest.fixture
def site() -> Iterator[Site]:
    """Yield an empty site, in a folder short enough for a socket's address."""
    with tempfile.TemporaryDirectory(prefix="geoberg-test-") as folder:
        yield Site(Path(folder))
