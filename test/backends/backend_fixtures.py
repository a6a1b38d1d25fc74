"""One set of servers serves all tests, so each test has its own namespace."""

import itertools
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest
from catalogs import Catalog, Glue, Hive, PooledPostgres, Rest, Sqlite, TableBucket
from emulators import Azurite, FakeGcs, HiveMetastore, Moto, PgBouncer
from harness import Site
from lake import Lake
from servers import Postgres, RestCatalog, Seaweed
from stores import S3, Azure, Gcs, MotoS3, Store, disk

# Each catalog and each store is in one pair, and each pair is a fixture below.
PAIRS = ("sqlite_gcs", "postgres_azure", "rest_s3", "glue_moto", "hive_disk", "table_bucket")
Pair = tuple[Catalog, Store]
namespaces = (f"n{number}" for number in itertools.count())


def on[Test: Callable[..., None]](*only: str, **left_out: str) -> Callable[[Test], Test]:
    """Run a test on the named pairs, or else on all but those that are given a reason."""
    assert {*only, *left_out} <= set(PAIRS)
    skips = {pair: [pytest.mark.skip(reason=reason)] for pair, reason in left_out.items()}
    pairs = [pytest.param(pair, marks=skips.get(pair, [])) for pair in only or PAIRS]
    return pytest.mark.parametrize("lake", pairs, indirect=True)


@pytest.fixture
def lake(request: pytest.FixtureRequest, site: Site) -> Iterator[Lake]:
    catalog, store = request.getfixturevalue(request.param)
    with ExitStack() as stack:
        made = Lake(site, catalog, store, next(namespaces), stack)
        yield made
    # Expiry and status read all tables, so each that stayed would slow down the later tests.
    reader = catalog.reader()
    for namespace in reader.list_namespaces():
        if namespace[0].split("_")[0] == made.namespace:
            for table in reader.list_tables(namespace):
                reader.drop_table(table)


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
def rest(folder: Path, s3: Seaweed) -> Iterator[RestCatalog]:
    with RestCatalog(folder / "rest", s3) as server:
        yield server


@pytest.fixture(scope="session")
def sqlite_gcs(folder: Path) -> Iterator[Pair]:
    with FakeGcs(folder / "gcs") as gcs:
        yield Sqlite(folder / "catalog.db"), Gcs(gcs)


@pytest.fixture(scope="session")
def postgres_azure(folder: Path) -> Iterator[Pair]:
    with (
        Postgres(folder / "postgres") as postgres,
        PgBouncer(folder / "pgbouncer", postgres) as pooler,
        Azurite(folder / "azure") as azurite,
    ):
        yield PooledPostgres(postgres, pooler), Azure(azurite)


@pytest.fixture(scope="session")
def rest_s3(rest: RestCatalog, s3: Seaweed) -> Pair:
    return Rest(rest), S3(s3, s3.bucket)


@pytest.fixture(scope="session")
def glue_moto(folder: Path) -> Iterator[Pair]:
    with Moto(folder / "moto") as moto:
        yield Glue(moto), MotoS3(moto)


@pytest.fixture(scope="session")
def hive_disk(folder: Path) -> Iterator[Pair]:
    with HiveMetastore(folder / "hive") as metastore:
        yield Hive(metastore), disk(folder / "disk")


@pytest.fixture(scope="session")
def table_bucket(s3: Seaweed) -> Pair:
    s3.create_table_bucket("warehouse")
    return TableBucket(s3, "warehouse"), S3(s3, "warehouse")
