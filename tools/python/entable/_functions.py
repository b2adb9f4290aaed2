"""A function of NumPy arrays as one of SQL."""

import ctypes
import threading
from collections.abc import Callable, Sequence
from typing import Any

from ._callbacks import CCells
from ._errors import make_error
from ._frames import DTYPES, optional_module
from ._library import TYPE_NAMES, CBytes


def type_number(name: str) -> int:
    known = [*DTYPES, "TEXT", "BLOB"]
    if not isinstance(name, str) or name.upper() not in known:
        raise make_error("invalid_argument", f"{name!r} is not one of {', '.join(known)}")
    return TYPE_NAMES.index(name.upper())


class BatchFunction:
    def __init__(
        self, function: Callable[..., Any], parameters: Sequence[int], result: int
    ) -> None:
        self._numpy = optional_module("numpy")
        self._function = function
        self._parameters = [TYPE_NAMES[number] for number in parameters]
        self._result = TYPE_NAMES[result]
        # The library copies a batch's texts after the call, on the thread that made it.
        self._texts = threading.local()

    def __call__(self, count: int, arguments: Any, result: Any) -> None:
        given = [self._read(kind, arguments[i], count) for i, kind in enumerate(self._parameters)]
        self._write(self._function(*given), result[0], count)

    def _view(self, address: int, dtype: str, count: int) -> Any:
        size = count * self._numpy.dtype(dtype).itemsize
        return self._numpy.frombuffer((ctypes.c_char * size).from_address(address), dtype)

    def _read(self, kind: str, column: CCells, count: int) -> Any:
        if kind in DTYPES:
            return self._view(column.cells, DTYPES[kind], count).copy()
        cells = map(bytes, (CBytes * count).from_address(column.cells))
        return self._numpy.array([c.decode() if kind == "TEXT" else c for c in cells], object)

    def _write(self, returned: Any, column: CCells, count: int) -> None:
        numpy, kind = self._numpy, self._result
        values = numpy.ma.asarray(returned, None if kind in DTYPES else object)
        if values.shape not in ((), (count,)):
            raise ValueError(f"it gave the shape {values.shape} for {count} rows")
        data = numpy.broadcast_to(values.data, count)
        nulls = self._view(column.nulls, "bool", count)
        nulls[:] = numpy.ma.getmaskarray(values)
        if data.dtype == object:
            nulls |= [cell is None for cell in data]
        present = data[~nulls]
        if kind in DTYPES:
            self._view(column.cells, DTYPES[kind], count)[~nulls] = self._numbers(present)
            return
        wanted = str if kind == "TEXT" else bytes
        if not all(isinstance(cell, wanted) for cell in present):
            raise TypeError(f"it must give {wanted.__name__} or None for {kind}")
        self._texts.kept = [cell.encode() if kind == "TEXT" else cell for cell in present]
        cells = (CBytes * count).from_address(column.cells)
        for row, text in zip(numpy.flatnonzero(~nulls), self._texts.kept, strict=True):
            cells[row] = CBytes(ctypes.cast(text, ctypes.c_void_p), len(text))

    def _numbers(self, values: Any) -> Any:
        values = self._numpy.array(values.tolist()) if values.dtype == object else values
        dtype = self._numpy.dtype(DTYPES[self._result])
        kinds = {"b": "b", "f": "biuf"}.get(dtype.kind, "biu")
        if values.size and values.dtype.kind not in kinds:
            raise TypeError(f"it gave {values.dtype} for {self._result}")
        numbers = values.astype(dtype)
        if dtype.kind in "iu" and (numbers != values).any():
            raise OverflowError(f"it gave {values[numbers != values][0]} for {self._result}")
        return numbers
