"""A result as NumPy's arrays or pandas' table. Those packages are imported only when asked for."""

import importlib
from typing import Any

from ._errors import make_error
from ._result import Result

DTYPES = {
    "INT": "int32",
    "BIGINT": "int64",
    "FLOAT": "float32",
    "DOUBLE": "float64",
    "ENTITY": "uint64",
    "BOOL": "bool",
}


def optional_module(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as cause:
        raise make_error("unsupported", f"this needs the package {name}: {cause}") from cause


def _array(result: Result, index: int) -> Any:
    numpy = optional_module("numpy")
    kind, count = result.columns[index][1], result.row_count
    if count == 0:
        return numpy.empty(0, DTYPES.get(kind, object))
    if kind not in DTYPES:
        return numpy.array(result.batch.column(index, kind, range(count)), object)

    def unpack(bits: bytearray) -> Any:
        return (
            numpy.unpackbits(numpy.frombuffer(bits, "uint8"), count=count, bitorder="little") == 1
        )

    dtype = numpy.dtype(DTYPES[kind])
    valid, data = result.batch.buffers(index, 1 if kind == "BOOL" else 8 * dtype.itemsize)
    values = unpack(data) if kind == "BOOL" else numpy.frombuffer(data, dtype)
    return values if valid is None else numpy.ma.masked_array(values, ~unpack(valid))


def numpy_arrays(result: Result) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for index, (name, _) in enumerate(result.columns):
        free = name
        while free in arrays:
            free += f"_{index}"
        arrays[free] = _array(result, index)
    return arrays


def data_frame(result: Result) -> Any:
    pandas = optional_module("pandas")
    nullable = {"b": pandas.arrays.BooleanArray, "f": pandas.arrays.FloatingArray}

    def column(array: Any) -> Any:
        if not hasattr(array, "mask"):
            return array
        return nullable.get(array.dtype.kind, pandas.arrays.IntegerArray)(array.data, array.mask)

    return pandas.DataFrame({name: column(array) for name, array in numpy_arrays(result).items()})
