"""Cursors."""

import threading
from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ._arrow import capsule_of_result, width_of_schema
from ._errors import InterfaceError, make_error
from ._frames import data_frame, numpy_arrays, optional_module
from ._result import Result, Row
from ._values import Parameters

if TYPE_CHECKING:
    from ._connection import Connection

_ROWS_READ_AHEAD = 1024


class Cursor:
    """Runs statements, and holds the last one's result."""

    def __init__(self, connection: "Connection") -> None:
        self.connection = connection
        self.arraysize = 1
        self._lock = threading.RLock()
        self._closed = False
        self._reset()

    @property
    def description(self) -> list[tuple[str, str, None, None, None, None, None]] | None:
        """For each column its name and its SQL type, such as "BIGINT". None without a table."""
        columns = self._result.columns if self._result else []
        return [(name, kind, None, None, None, None, None) for name, kind in columns] or None

    @property
    def rowcount(self) -> int:
        """The rows of the result if there is a table, else those changed. -1 without a result."""
        return self._rowcount

    def execute(self, sql: str, parameters: Parameters | None = None) -> "Cursor":
        """Runs one or more statements. A list fills ? and $1 by position, a dict fills :name."""
        self._reset()
        return self._keep(self.connection._query(sql, parameters))

    def executemany(self, sql: str, rows: Iterable[Parameters]) -> "Cursor":
        """Runs `sql` for each set of parameters. If one fails, none has happened."""
        self._reset()
        self._rowcount = self.connection._query_many(sql, rows)
        return self

    def fetchone(self) -> Row | None:
        return next(self, None)

    def fetchmany(self, size: int | None = None) -> list[Row]:
        count = self.arraysize if size is None else size
        if count < 0:
            raise make_error("invalid_argument", "cannot fetch a negative number of rows")
        with self._lock:
            result = self._current()
            if len(self._ahead) < count:
                self._ahead += result.rows(
                    self._fetched + len(self._ahead), max(count, _ROWS_READ_AHEAD)
                )
            rows = [self._ahead.popleft() for _ in range(min(count, len(self._ahead)))]
            self._fetched += len(rows)
            return rows

    def fetchall(self) -> list[Row]:
        return self.fetchmany(self._current().row_count)

    def fetchnumpy(self) -> dict[str, Any]:
        """The whole result, an array a column. NULL is masked, or None among texts and bytes."""
        return numpy_arrays(self._current())

    def df(self) -> Any:
        """The whole result for pandas. A column with a NULL gets a nullable type."""
        return data_frame(self._current())

    def pl(self) -> Any:
        """The whole result for Polars."""
        return optional_module("polars").DataFrame(self)

    def arrow(self) -> Any:
        """The whole result for pyarrow."""
        return optional_module("pyarrow").table(self)

    def setinputsizes(self, sizes: object) -> None:
        """Does nothing, as DB-API allows."""

    def setoutputsize(self, size: int, column: int | None = None) -> None:
        """Does nothing, as DB-API allows."""

    def close(self) -> None:
        with self._lock:
            if not self._closed:
                self._reset()
            self._closed = True

    def __iter__(self) -> "Cursor":
        return self

    def __next__(self) -> Row:
        for row in self.fetchmany(1):
            return row
        raise StopIteration

    def __enter__(self) -> "Cursor":
        self._require_open()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The whole result in its own types, whatever has been fetched, as often as wanted."""
        result = self._current()
        width = len(result.columns)
        if requested_schema is not None and width_of_schema(requested_schema) != width:
            raise ValueError(f"the requested schema does not have the result's {width} columns")
        return capsule_of_result(result.handle)

    def __repr__(self) -> str:
        result = self._result
        return f"<entable.Cursor: {result.summary() if result else 'no result'}>"

    def _repr_html_(self) -> str | None:
        result = self._result
        return result.html() if result and result.columns else None

    def _require_open(self) -> None:
        if self._closed:
            raise InterfaceError("the cursor is closed")

    def _reset(self, result: Result | None = None) -> None:
        with self._lock:
            self._require_open()
            self._result = result
            self._rowcount = -1
            self._fetched = 0
            self._ahead: deque[Row] = deque()

    def _keep(self, result: Result) -> "Cursor":
        self._reset(result)
        self._rowcount = result.row_count if result.columns else result.changed
        result.warn(stacklevel=3)
        return self

    def _current(self) -> Result:
        self._require_open()
        result = self._result
        if result is None:
            raise InterfaceError("the cursor has no result; call execute() first")
        return result
