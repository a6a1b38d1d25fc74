"""Writes internal/crs/epsg.tsv.zst from PROJ's database: python epsg_catalog.py OUTPUT."""

import json
import sys
from pathlib import Path

import numpy as np
import pyproj
import zstandard
from pyproj.enums import PJType

KINDS = [PJType.GEOGRAPHIC_2D_CRS, PJType.GEOGRAPHIC_3D_CRS, PJType.PROJECTED_CRS, PJType.COMPOUND_CRS]


def area_of(system: pyproj.CRS) -> str:
    """Return a box around a projected system's areas of use in its own coordinates, or nothing."""
    definition = system.to_json_dict()
    areas = [usage["bbox"] for usage in definition.get("usages", [definition]) if "bbox" in usage]
    flat = system.to_2d()
    if not system.is_projected or not areas or not flat.ellipsoid:
        return ""
    try:
        # Longitudes are from Greenwich and in degrees, whatever the system's own are. The datum hardly matters.
        degrees = {"proj": "longlat", "a": flat.ellipsoid.semi_major_metre, "b": flat.ellipsoid.semi_minor_metre}
        project = pyproj.Transformer.from_crs(degrees, flat, always_xy=True).transform
    except pyproj.exceptions.ProjError:  # PROJ lacks a few methods.
        return ""
    points = np.hstack([project(*lattice(area)) for area in areas])
    x, y = points[:, np.isfinite(points).all(axis=0)]
    return " ".join(str(round(side)) for side in (x.min(), y.min(), x.max(), y.max())) if len(x) else ""


def lattice(area: dict[str, float]) -> tuple[np.ndarray, np.ndarray]:
    west, east = area["west_longitude"], area["east_longitude"]
    longitudes = np.linspace(west, east + 360 * (east < west), 33)
    latitudes = np.linspace(area["south_latitude"], area["north_latitude"], 33)
    x, y = np.meshgrid(longitudes, latitudes)
    return x.ravel(), y.ravel()


def definitions() -> dict[int, str]:
    """Return the PROJJSON of each EPSG system that has an x and a y."""
    systems = pyproj.database.query_crs_info(auth_name="EPSG", pj_types=KINDS, allow_deprecated=True)
    return {
        code: json.dumps(pyproj.CRS.from_epsg(code).to_json_dict(), separators=(",", ":"))
        for code in sorted({int(system.code) for system in systems})
    }


def catalog() -> bytes:
    lines = (f"{code}\t{text}\t{area_of(pyproj.CRS.from_epsg(code))}\n" for code, text in definitions().items())
    return "".join(lines).encode()


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(zstandard.ZstdCompressor(level=19).compress(catalog()))
