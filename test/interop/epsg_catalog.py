"""Writes internal/crs/epsg.tsv.zst from PROJ's database: python epsg_catalog.py OUTPUT."""

import json
import sys
from pathlib import Path

import pyproj
import zstandard
from pyproj.enums import PJType

KINDS = [PJType.GEOGRAPHIC_2D_CRS, PJType.GEOGRAPHIC_3D_CRS, PJType.PROJECTED_CRS, PJType.COMPOUND_CRS]


def catalog() -> bytes:
    """Return a line of code, tab and PROJJSON for each EPSG system that has an x and a y."""
    systems = pyproj.database.query_crs_info(auth_name="EPSG", pj_types=KINDS, allow_deprecated=True)
    lines = (
        f"{code}\t{json.dumps(pyproj.CRS.from_epsg(code).to_json_dict(), separators=(',', ':'))}\n"
        for code in sorted({int(system.code) for system in systems})
    )
    return "".join(lines).encode()


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(zstandard.ZstdCompressor(level=19).compress(catalog()))
