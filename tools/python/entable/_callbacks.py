"""Python callables as callbacks of the C API.

Every callback is one C function, whose data is the Python object that does the work. The library
holds a reference to that object until it calls `release`.
"""

import ctypes
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_int, c_int32, c_size_t, c_uint64, c_void_p, py_object
from typing import Any

from ._library import CBytes, failures, library

release = ctypes.cast(library.entable_python_release, c_void_p)


def hand_over(work: Callable[..., None]) -> int:
    ctypes.pythonapi.Py_IncRef(py_object(work))
    return id(work)


def _call(work: Callable[..., None], *arguments: object) -> int:
    try:
        work(*arguments)
    except BaseException as error:
        return failures.report(error)
    return 0


def _callback(*parameters: Any) -> c_void_p:
    """It is never freed, since a world may outlive this module."""
    function = ctypes.CFUNCTYPE(c_int, py_object, *parameters)(_call)
    ctypes.pythonapi.Py_IncRef(py_object(function))
    return ctypes.cast(function, c_void_p)


class CCells(ctypes.Structure):
    _fields_ = [("cells", c_void_p), ("nulls", c_void_p)]


class CFunction(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("parameters", POINTER(c_int32)),
        ("parameter_count", c_size_t),
        ("result", c_int32),
        ("pure", ctypes.c_bool),
        ("takes_nulls", ctypes.c_bool),
        ("help", c_char_p),
        ("call", c_void_p),
        ("data", c_void_p),
        ("release", c_void_p),
        ("call_batch", c_void_p),
    ]


class CSystem(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("before", c_char_p),
        ("after", c_char_p),
        ("every", ctypes.c_int64),
        ("run", c_void_p),
        ("data", c_void_p),
        ("release", c_void_p),
    ]


on_batch = _callback(c_size_t, POINTER(CCells), POINTER(CCells))
on_system = _callback(c_void_p)
on_change = _callback(c_void_p, c_void_p)
on_progress = _callback(CBytes, c_uint64, c_uint64)
