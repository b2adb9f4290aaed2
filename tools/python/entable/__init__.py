"""Entable: SQL for entity-component data, with the habits of DB-API 2.0. Start at connect()."""

from ._connection import Connection, Subscription, connect
from ._cursor import Cursor
from ._dbapi_types import (
    BINARY,
    DATETIME,
    NUMBER,
    ROWID,
    STRING,
    Binary,
    Date,
    DateFromTicks,
    Time,
    TimeFromTicks,
    Timestamp,
    TimestampFromTicks,
)
from ._errors import (
    DatabaseError,
    DataError,
    Error,
    IntegrityError,
    InterfaceError,
    InternalError,
    NotSupportedError,
    OperationalError,
    ProgrammingError,
    Warning,
)
from ._library import library as _library
from ._values import Entity

__version__: str = _library.entable_version().decode()
apilevel = "2.0"
threadsafety = 2
paramstyle = "qmark"

__all__ = [
    "BINARY",
    "DATETIME",
    "NUMBER",
    "ROWID",
    "STRING",
    "Binary",
    "Date",
    "DateFromTicks",
    "Time",
    "TimeFromTicks",
    "Timestamp",
    "TimestampFromTicks",
    "Connection",
    "Cursor",
    "DataError",
    "DatabaseError",
    "Entity",
    "Error",
    "IntegrityError",
    "InterfaceError",
    "InternalError",
    "NotSupportedError",
    "OperationalError",
    "ProgrammingError",
    "Subscription",
    "Warning",
    "apilevel",
    "connect",
    "paramstyle",
    "threadsafety",
]
