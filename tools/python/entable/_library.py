"""The C API through ctypes. A call that fails raises, and none holds the GIL."""

import ctypes
from ctypes import POINTER, c_bool, c_char_p, c_int, c_int32, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from ._errors import make_error

library = ctypes.CDLL(str(Path(__file__).with_name("libentable_python.so")))


class _CError(ctypes.Structure):
    _fields_ = [
        ("status", c_int),
        ("code", c_char_p),
        ("message", c_char_p),
        ("hint", c_char_p),
        ("description", c_char_p),
        ("line", c_size_t),
        ("column", c_size_t),
    ]


class _CText(ctypes.Structure):
    _fields_ = [("data", c_char_p), ("size", c_size_t)]


class CBytes(ctypes.Structure):
    """Bytes that are not Python's."""

    _fields_ = [("data", c_void_p), ("size", c_size_t)]

    def __bytes__(self) -> bytes:
        return ctypes.string_at(self.data, self.size)


class _CPayload(ctypes.Union):
    _fields_ = [
        ("boolean", c_bool),
        ("int64", ctypes.c_int64),
        ("float64", ctypes.c_double),
        ("text", _CText),
        ("entity", c_uint64),
    ]


class CValue(ctypes.Structure):
    _anonymous_ = ["payload"]
    _fields_ = [("type", c_int32), ("payload", _CPayload)]


# By the number of an entable_type.
TYPE_NAMES = [
    "NULL",
    "BOOL",
    "INT",
    "BIGINT",
    "FLOAT",
    "DOUBLE",
    "TEXT",
    "ENTITY",
    "OBJECT",
    "BLOB",
]


# A handle exists before the call that fills it, so not even KeyboardInterrupt can leak one.
class WorldHandle(c_void_p):
    def __del__(self, close: Any = library.entable_close) -> None:
        close(self)


class ResultHandle(c_void_p):
    def __del__(self, free: Any = library.entable_result_free) -> None:
        free(self)


class SubscriptionHandle(c_void_p):
    def __del__(self, free: Any = library.entable_subscription_free) -> None:
        free(self)


class _Failures:
    """Carries what a callback raised across the library, which keeps only its text."""

    def __init__(self) -> None:
        self._last: tuple[bytes, BaseException] | None = None

    def report(self, error: BaseException) -> int:
        text = f"{type(error).__name__}: {error}".replace("\0", "").encode(errors="replace")
        self._last = text, error
        return int(library.entable_fail(text))

    def cause_of(self, message: bytes) -> BaseException | None:
        last = self._last
        if last is None or last[0][:50] not in message:
            return None
        self._last = None
        return last[1]


failures = _Failures()


def _raise_on_failure(status: Any, _function: Any, _arguments: Any) -> Any:
    if status == 0:
        return status
    last = library.entable_last_error().contents
    code, description, hint = last.code, last.description, last.hint
    line, column, cause = last.line, last.column, failures.cause_of(last.message)
    if cause is not None and not isinstance(cause, Exception):
        raise cause
    error = make_error(code.decode(), description.decode(errors="replace"))
    error.hint, error.line, error.column = hint.decode(errors="replace"), line, column
    raise error from cause


def _declare() -> None:
    out, size, values = POINTER(c_void_p), POINTER(c_size_t), POINTER(CValue)
    text = POINTER(c_char_p)
    returning_status: dict[str, list[Any]] = {
        "open": [c_uint32, out],
        "fork": [c_void_p, out],
        "snapshot": [c_void_p, out],
        "merge": [c_void_p, c_char_p, c_size_t, out],
        "query": [c_void_p, c_char_p, values, c_size_t, out],
        "query_named": [c_void_p, c_char_p, text, values, c_size_t, out],
        "in_transaction": [c_void_p, POINTER(c_bool)],
        "cancel": [c_void_p],
        "cancel_on_sigint": [c_void_p],
        "result_size": [c_void_p, size, size],
        "result_column": [c_void_p, c_size_t, text, POINTER(c_int32)],
        "result_changed": [c_void_p, POINTER(c_uint64)],
        "result_warning": [c_void_p, c_size_t, text],
        "save": [c_void_p, out],
        "result_bytes": [c_void_p, out, size],
        "load": [c_void_p, c_char_p, c_size_t, out],
        "to_arrow": [c_void_p, c_void_p],
        "create_from_arrow": [c_void_p, c_char_p, c_void_p, out],
        "insert_from_arrow": [c_void_p, c_char_p, c_void_p, out],
        "update_from_arrow": [c_void_p, c_char_p, c_void_p, out],
        "result_keep": [c_void_p, out],
        "create_function": [c_void_p, c_void_p],
        "add_system": [c_void_p, c_void_p],
        "subscribe": [c_void_p, c_char_p, values, c_size_t, c_void_p, c_void_p, c_void_p, out],
        "subscription_status": [c_void_p],
        "observe": [c_void_p, c_char_p, c_void_p, c_void_p, c_void_p, out],
        "subscription_is_incremental": [c_void_p, POINTER(c_bool)],
        "diff": [c_void_p, c_void_p, out],
        "apply": [c_void_p, c_char_p, c_size_t, out],
        "checksum": [c_void_p, POINTER(ctypes.c_int64)],
        "on_progress": [c_void_p, c_void_p, c_void_p, c_void_p],
    }
    for name, arguments in returning_status.items():
        function = getattr(library, f"entable_{name}")
        function.argtypes = arguments
        function.errcheck = _raise_on_failure
    for name in ("close", "result_free", "subscription_free"):
        function = getattr(library, f"entable_{name}")
        function.argtypes = [c_void_p]
        function.restype = None
    library.entable_fail.argtypes = [c_char_p]
    library.entable_version.restype = c_char_p
    library.entable_last_error.restype = POINTER(_CError)


_declare()
