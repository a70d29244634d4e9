"""Named arrays in one file, compressed, and each in the smallest type that holds it."""

from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np

_MOST_EXPANSION = 50


def save_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    """As `np.savez_compressed` would, but at the quickest level, which takes a fifth of the time."""
    with ZipFile(path, "w") as archive:
        for name, array in arrays.items():
            np.save(content := BytesIO(), _narrowed(array), allow_pickle=False)
            archive.writestr(ZipInfo(f"{name}.npy"), content.getbuffer(), ZIP_DEFLATED, compresslevel=1)


def _narrowed(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind != "i" or not array.size:
        return array
    fitting = (kind for kind in (np.int8, np.int16, np.int32) if abs(array).max() <= np.iinfo(kind).max)
    return array.astype(next(fitting, np.int64))


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    """Load an untrusted file. Only numeric arrays are accepted, and its size bounds the memory used."""
    try:
        with ZipFile(path) as archive:
            members, arrays = archive.infolist(), {}
            require(all(member.compress_type in (ZIP_STORED, ZIP_DEFLATED) for member in members), "its packing")
            most = _MOST_EXPANSION * path.stat().st_size + (1 << 20)
            require(sum(member.file_size for member in members) <= most, "its size")
            for member in members:
                with archive.open(member) as file:
                    array = np.lib.format.read_array(file, allow_pickle=False)
                require(array.dtype.kind in "iuf" and array.dtype.isnative and array.ndim, "an array's type")
                arrays[member.filename.removesuffix(".npy")] = array
            return arrays
    except Exception as error:  # A bad archive or header raises any of a dozen kinds.
        raise ValueError(f"{path.name}: {error}") from None


def require(condition: object, what: str) -> None:
    """Raise ValueError unless `condition` holds. Kernels do not check bounds, so loaders check indices with this."""
    if not condition:
        raise ValueError(f"{what} is out of range")


def indices(array: np.ndarray, low: int, high: int | np.ndarray, what: str) -> np.ndarray:
    """The array as int32, if it is flat and within [low, high)."""
    require(array.ndim == 1 and array.dtype.kind in "iu" and (array >= low).all() and (array < high).all(), what)
    return array.astype(np.int32)
