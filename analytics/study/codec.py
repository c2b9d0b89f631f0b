"""Frozen dataclasses to JSON plus Parquet tables, and back.

Decoding follows the type annotations, so a file never names a class and nothing in it is run.
"""

import dataclasses
import math
import types
import typing
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import BaseModel
from scipy import sparse


@cache
def _hints(kind: type) -> dict[str, Any]:
    hints = typing.get_type_hints(kind)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind)}


class Encoder:
    """Arrays of one dtype share one table, since a study has thousands of small ones."""

    def __init__(self) -> None:
        self._frames: dict[str, pa.Table] = {}
        self._arrays: dict[str, list[np.ndarray]] = defaultdict(list)
        self._lengths: dict[str, int] = defaultdict(int)

    def tables(self) -> dict[str, pa.Table]:
        """Everything that the encoded documents refer to, by name."""
        pools = {
            f"arrays/{dtype}": pa.table({"value": np.concatenate(parts)})
            for dtype, parts in self._arrays.items()
        }
        return self._frames | pools

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, str | int):
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else str(value)
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            dtype = value.dtype.name
            start = self._lengths[dtype]
            self._arrays[dtype].append(value.ravel())
            self._lengths[dtype] += value.size
            return [dtype, start, value.shape]
        if isinstance(value, tuple | list):
            return [self.encode(item) for item in value]
        if isinstance(value, dict):
            return {key: self.encode(item) for key, item in value.items()}
        if isinstance(value, pd.DataFrame):
            name = f"tables/{len(self._frames)}"
            self._frames[name] = pa.Table.from_pandas(value)
            # Parquet keeps neither the unused categories of a column nor their order.
            columns = value.select_dtypes("category").items()
            return [name, {column: found.cat.categories.tolist() for column, found in columns}]
        if isinstance(value, sparse.csr_array):
            return self.encode([value.data, value.indices, value.indptr, value.shape])
        if isinstance(value, BaseModel):
            return value.model_dump(mode="json", by_alias=True)
        return {f.name: self.encode(getattr(value, f.name)) for f in dataclasses.fields(value)}


class Decoder:
    """`read` returns the table with a given name."""

    def __init__(self, read: Callable[[str], pa.Table]) -> None:
        self._read = read
        self._pool = cache(lambda dtype: read(f"arrays/{dtype}")["value"].to_numpy())

    def decode(self, kind: Any, value: Any) -> Any:
        if kind is float:
            return float(value)
        if dataclasses.is_dataclass(value) or isinstance(value, np.ndarray | sparse.csr_array):
            return value  # a migration has made it
        if kind in (str, int, bool):
            if not isinstance(value, kind):
                raise TypeError(f"expected {kind.__name__}, found {type(value).__name__}")
            return value
        if kind is np.ndarray:
            dtype, start, shape = value
            return self._pool(dtype)[start : start + math.prod(shape)].reshape(shape).copy()
        if dataclasses.is_dataclass(kind) and isinstance(kind, type):
            hints = _hints(kind)
            return kind(**{name: self.decode(hints[name], item) for name, item in value.items()})
        origin, args = typing.get_origin(kind), typing.get_args(kind)
        if origin in (types.UnionType, typing.Union):
            return None if value is None and type(None) in args else self.decode(args[0], value)
        if origin is tuple:
            kinds = args[:1] * len(value) if args[-1] is Ellipsis else args
            return tuple(self.decode(k, item) for k, item in zip(kinds, value, strict=True))
        if origin is dict:
            return {key: self.decode(args[1], item) for key, item in value.items()}
        if origin is typing.Literal and value in args:
            return value
        if kind is pd.DataFrame:
            name, categories = value
            frame = self._read(name).to_pandas()
            for column, names in categories.items():
                known = pd.Index(names, dtype=None if names else str)
                frame[column] = frame[column].astype("category").cat.set_categories(known)
            return frame
        if kind is sparse.csr_array:
            parts = tuple(self.decode(np.ndarray, part) for part in value[:3])
            matrix = sparse.csr_array(parts, shape=tuple(value[3]))
            matrix.check_format()
            return matrix
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            return kind.model_validate(value)
        raise TypeError(f"cannot read {value!r} as {kind}")
