"""Arrow's PyCapsule protocol, and a result's cells read a column at a time from Arrow buffers."""

import ctypes
import itertools
import re
from ctypes import POINTER, c_char_p, c_int64, c_void_p, py_object
from typing import Any

from ._errors import make_error
from ._library import ResultHandle, library
from ._values import Entity

_CAPSULE_NAME = b"arrow_array_stream"
_new_capsule: Any = ctypes.PYFUNCTYPE(py_object)(("entable_python_new_capsule", library))
_capsule_pointer: Any = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_NUMBER_FORMATS: dict[str, Any] = {
    "INT": "i",
    "BIGINT": "q",
    "FLOAT": "f",
    "DOUBLE": "d",
    "ENTITY": "Q",
}


Release = ctypes.CFUNCTYPE(None, c_void_p)


class CArray(ctypes.Structure):
    _fields_ = [
        ("length", c_int64),
        ("null_count", c_int64),
        ("offset", c_int64),
        ("n_buffers", c_int64),
        ("n_children", c_int64),
        ("buffers", POINTER(c_void_p)),
        ("children", POINTER(c_void_p)),
        ("dictionary", c_void_p),
        ("release", Release),
        ("private_data", c_void_p),
    ]


class CSchema(ctypes.Structure):
    _fields_ = [
        ("format", c_char_p),
        ("name", c_char_p),
        ("metadata", c_void_p),
        ("flags", c_int64),
        ("n_children", c_int64),
        ("children", POINTER(c_void_p)),
        ("dictionary", c_void_p),
        ("release", Release),
        ("private_data", c_void_p),
    ]


GetSchema = ctypes.CFUNCTYPE(ctypes.c_int, c_void_p, POINTER(CSchema))
GetNext = ctypes.CFUNCTYPE(ctypes.c_int, c_void_p, POINTER(CArray))


class CStream(ctypes.Structure):
    _fields_ = [
        ("get_schema", GetSchema),
        ("get_next", GetNext),
        ("get_last_error", c_void_p),
        ("release", Release),
        ("private_data", c_void_p),
    ]


def stream_in(capsule: object) -> int:
    """The address of a capsule's stream, valid while the capsule lives."""
    try:
        return int(_capsule_pointer(capsule, _CAPSULE_NAME))
    except ValueError:
        raise make_error("invalid_argument", "__arrow_c_stream__ gave no Arrow stream") from None


def capsule_of_result(result: ResultHandle) -> object:
    capsule = _new_capsule()
    library.entable_to_arrow(result, stream_in(capsule))
    return capsule


def width_of_schema(capsule: object) -> int:
    return int(CSchema.from_address(_capsule_pointer(capsule, b"arrow_schema")).n_children)


def _without_unnamed_index(table: Any) -> object:
    """pandas exports such an index as a column, once a filter has left gaps in it."""
    if hasattr(type(table), "reset_index"):
        unnamed = [level for level, name in enumerate(table.index.names) if name is None]
        return table.reset_index(unnamed, drop=True) if unnamed else table
    if hasattr(type(table), "from_pandas") and hasattr(type(table), "drop_columns"):
        made_up = [
            name for name in table.column_names if re.fullmatch(r"__index_level_\d+__", name)
        ]
        return table.drop_columns(made_up)
    return table


def capsule_of_table(table: object) -> object:
    export = getattr(_without_unnamed_index(table), "__arrow_c_stream__", None)
    if export is None:
        raise make_error(
            "invalid_argument",
            f"a {type(table).__name__} has no __arrow_c_stream__; "
            "give a table of pyarrow, pandas, Polars, DuckDB or Entable, or a dict of arrays",
        )
    return export()


def _bytes(address: int, size: int) -> bytes:
    return (ctypes.c_char * size).from_address(address).raw


def _bits(address: int, rows: range) -> list[bool]:
    first = rows.start // 8
    data = _bytes(address + first, (rows.stop + 7) // 8 - first)
    return [data[row // 8 - first] >> row % 8 & 1 == 1 for row in rows]


def _numbers(address: int, type_name: str, rows: range) -> list[Any]:
    width = 4 if type_name in ("INT", "FLOAT") else 8
    data = _bytes(address + rows.start * width, len(rows) * width)
    return list(memoryview(data).cast(_NUMBER_FORMATS[type_name]))


def _cells(buffers: Any, type_name: str, rows: range) -> list[Any]:
    if type_name == "BOOL":
        return _bits(buffers[1], rows)
    if type_name in ("TEXT", "BLOB"):
        offsets = _numbers(buffers[1], "BIGINT", range(rows.start, rows.stop + 1))
        base = offsets[0]
        data = _bytes(buffers[2] + base, offsets[-1] - base)
        cells = [data[a - base : b - base] for a, b in itertools.pairwise(offsets)]
        if type_name == "BLOB":
            return cells
        return [cell.decode() for cell in cells]
    numbers = _numbers(buffers[1], type_name, rows)
    return list(map(Entity.from_bits, numbers)) if type_name == "ENTITY" else numbers


class Batch:
    """The one batch that a result with rows exports."""

    def __init__(self, result: ResultHandle) -> None:
        self._array = CArray()
        capsule = capsule_of_result(result)
        stream = stream_in(capsule)
        if CStream.from_address(stream).get_next(stream, self._array) != 0:
            raise make_error("out_of_memory", "out of memory")

    def __del__(self, address_of: Any = ctypes.addressof) -> None:
        if self._array.release:
            self._array.release(address_of(self._array))

    def buffers(self, index: int, cell_bits: int) -> tuple[bytearray | None, bytearray]:
        """Copies of the validity bits, if there is a NULL, and of the cells of a fixed width."""
        column = CArray.from_address(self._array.children[index])

        def copy(buffer: int, bits: int) -> bytearray:
            size = (column.length * bits + 7) // 8
            return bytearray((ctypes.c_char * size).from_address(column.buffers[buffer]))

        return copy(0, 1) if column.null_count else None, copy(1, cell_bits)

    def column(self, index: int, type_name: str, rows: range) -> list[Any]:
        column = CArray.from_address(self._array.children[index])
        if column.null_count == column.length:
            return [None] * len(rows)
        cells = _cells(column.buffers, type_name, rows)
        if column.null_count == 0:
            return cells
        valid = _bits(column.buffers[0], rows)
        return [cell if is_valid else None for cell, is_valid in zip(cells, valid, strict=True)]
