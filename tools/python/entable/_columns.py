"""A mapping of names to NumPy arrays as an Arrow stream, which needs no other package."""

import ctypes
from collections.abc import Mapping
from ctypes import c_void_p
from typing import Any

from ._arrow import CArray, CSchema, CStream, GetNext, GetSchema, Release
from ._errors import make_error
from ._frames import optional_module
from ._values import Entity, c_string

_NULLABLE = 2
_FORMATS = dict(
    zip(
        ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "b1"],
        "csilCSILefgb",
        strict=True,
    ),
)


def _releaser(kind: Any) -> Any:
    """The memory stays with the stream's owner."""
    return Release(lambda address: setattr(kind.from_address(address), "release", Release(0)))


_RELEASE = {kind: _releaser(kind) for kind in (CArray, CSchema, CStream)}


def _object_buffers(name: str, cells: list[Any], numpy: Any) -> tuple[str, list[Any]]:
    present = [cell for cell in cells if cell is not None]
    if all(isinstance(cell, str) for cell in present):
        code, parts = "U", [(cell or "").encode(errors="surrogatepass") for cell in cells]
    elif all(isinstance(cell, bytes) for cell in present):
        code, parts = "Z", [cell or b"" for cell in cells]
    elif all(isinstance(cell, Entity) for cell in present):
        return "L", [numpy.array([cell.bits if cell else 0 for cell in cells], "uint64")]
    else:
        kind = numpy.array(present).dtype
        filled = [0 if cell is None else cell for cell in cells]
        return _number_buffers(name, numpy.array(filled, kind), numpy)
    offsets = numpy.cumsum([0, *map(len, parts)], dtype="int64")
    return code, [offsets, numpy.frombuffer(b"".join(parts), "uint8")]


def _number_buffers(name: str, values: Any, numpy: Any) -> tuple[str, list[Any]]:
    code = _FORMATS.get(values.dtype.str[1:])
    if code is None:
        raise make_error("type_mismatch", f"column {name} holds {values.dtype}, which no field can")
    if code == "b":
        return code, [numpy.packbits(values, bitorder="little")]
    return code, [numpy.ascontiguousarray(values, values.dtype.newbyteorder("="))]


class ColumnStream:
    """The stream at `address` gives one batch, and is good while this lives."""

    def __init__(self, columns: Mapping[str, object]) -> None:
        self._kept: list[object] = []
        made = [self._column(name, values) for name, values in columns.items()]
        lengths = {array.length for _, array in made}
        if len(lengths) > 1:
            sizes = ", ".join(f"{field.name.decode()}: {array.length}" for field, array in made)
            raise make_error("invalid_argument", f"the columns differ in length ({sizes})")
        self._schema = CSchema(b"+s", b"", n_children=len(made), release=_RELEASE[CSchema])
        self._schema.children = self._pointers([ctypes.addressof(field) for field, _ in made])
        self._batch = CArray(max(lengths, default=0), n_buffers=1, n_children=len(made))
        self._batch.buffers = self._pointers([None])
        self._batch.children = self._pointers([ctypes.addressof(array) for _, array in made])
        self._batch.release = _RELEASE[CArray]
        self._kept.append(made)
        schema, batches = self._schema, [CArray(), self._batch]
        self._stream = CStream(
            GetSchema(lambda _, out: out.__setitem__(0, schema) or 0),
            GetNext(lambda _, out: out.__setitem__(0, batches.pop()) or 0),
            release=_RELEASE[CStream],
        )
        self.address = ctypes.addressof(self._stream)

    def _pointers(self, addresses: list[Any]) -> Any:
        self._kept.append((c_void_p * len(addresses))(*addresses))
        return self._kept[-1]

    def _column(self, name: str, given: object) -> tuple[CSchema, CArray]:
        numpy = optional_module("numpy")
        values = numpy.ma.asarray(given)
        if values.ndim != 1:
            raise make_error("invalid_argument", f"column {name} has the shape {values.shape}")
        if values.dtype.kind in "OUST":
            cells = values.tolist()
            nulls = numpy.array([cell is None for cell in cells], "bool")
            code, buffers = _object_buffers(name, cells, numpy)
        else:
            nulls = numpy.ma.getmaskarray(values)
            code, buffers = _number_buffers(name, values.data, numpy)
        buffers.insert(0, numpy.packbits(~nulls, bitorder="little"))
        self._kept.append(buffers)
        field = CSchema(code.encode(), c_string(name, "a column's name"), flags=_NULLABLE)
        array = CArray(len(values), int(nulls.sum()), n_buffers=len(buffers))
        array.buffers = self._pointers([buffer.ctypes.data for buffer in buffers])
        field.release, array.release = _RELEASE[CSchema], _RELEASE[CArray]
        return field, array
