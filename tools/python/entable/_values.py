"""Entity ids, and Python values on their way to the C API."""

import ctypes
import numbers
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ._errors import make_error
from ._library import TYPE_NAMES, CValue

Parameters = Sequence[object] | Mapping[str, object]

_BOOL, _BIGINT, _DOUBLE, _TEXT, _ENTITY, _BLOB = map(
    TYPE_NAMES.index, ["BOOL", "BIGINT", "DOUBLE", "TEXT", "ENTITY", "BLOB"]
)


@dataclass(frozen=True, order=True, slots=True)
class Entity:
    """A slot, and the number of times that it has been reused. Prints as #12 or #12v3."""

    slot: int
    generation: int = 0

    def __post_init__(self) -> None:
        if not (0 <= self.slot < 2**32 and 0 <= self.generation < 2**32):
            raise ValueError("an entity's slot and generation must each fit 32 bits")

    @classmethod
    def from_bits(cls, bits: int) -> "Entity":
        """The entity that a number in an Arrow column stands for."""
        if not isinstance(bits, numbers.Integral | str):
            digits = {2: 11, 4: 24}.get(getattr(bits, "itemsize", 8), 53)
            if not (0 <= bits < 2**digits and bits == int(bits)):
                raise ValueError(
                    f"{bits!r} may have been rounded: keep entities in an integer column"
                )
        return cls(*divmod(int(bits), 2**32))

    @property
    def bits(self) -> int:
        return int(self.slot) << 32 | int(self.generation)

    def __str__(self) -> str:
        return f"#{self.slot}v{self.generation}" if self.generation else f"#{self.slot}"


def _utf8(text: str, what: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as cause:
        raise make_error("invalid_argument", f"{what} is not valid Unicode: {cause}") from None


def c_string(text: object, what: str) -> bytes:
    if not isinstance(text, str):
        raise make_error("invalid_argument", f"{what} must be a str, not {type(text).__name__}")
    if "\0" in text:
        raise make_error("invalid_argument", f"{what} holds a NUL character")
    return _utf8(text, what)


def _is_numpy_bool(value: object) -> bool:
    kind = getattr(getattr(value, "dtype", None), "kind", None)
    return kind == "b" and getattr(value, "shape", None) == ()


def _store(value: object, name: object, out: CValue) -> None:
    if isinstance(value, float):
        out.type, out.float64 = _DOUBLE, value
    elif isinstance(value, str):
        data = _utf8(value, f"parameter {name}")
        out.type, out.text.data, out.text.size = _TEXT, data, len(data)
    elif isinstance(value, bytes | bytearray | memoryview):
        data = bytes(value)
        out.type, out.text.data, out.text.size = _BLOB, data, len(data)
    elif isinstance(value, Entity):
        out.type, out.entity = _ENTITY, value.bits
    elif isinstance(value, bool) or _is_numpy_bool(value):
        out.type, out.boolean = _BOOL, bool(value)
    elif isinstance(value, numbers.Integral):
        if not -(2**63) <= int(value) < 2**63:
            raise make_error("out_of_range", f"parameter {name} does not fit a BIGINT")
        out.type, out.int64 = _BIGINT, int(value)
    elif isinstance(value, numbers.Real):
        out.type, out.float64 = _DOUBLE, float(value)
    elif value is not None:
        raise make_error(
            "invalid_argument",
            f"parameter {name} is of type {type(value).__name__}; "
            "give None, a bool, an int, a float, a str, bytes or an Entity",
        )


def c_values(names: Collection[object], values: Collection[object]) -> "ctypes.Array[CValue]":
    """The array keeps the bytes of its texts alive."""
    array = (CValue * len(values))()
    for index, (name, value) in enumerate(zip(names, values, strict=True)):
        _store(value, name, array[index])
    return array


def c_positional(given: Any) -> "ctypes.Array[CValue]":
    if isinstance(given, str | bytes | Mapping) or not hasattr(type(given), "__getitem__"):
        kind = type(given).__name__
        wanted = "a list" if isinstance(given, Mapping) else "a list or a dict"
        raise make_error("invalid_argument", f"give parameters in {wanted}, not {kind}")
    return c_values(range(1, len(given) + 1), given)
