"""Connections and cursors."""

import contextlib
import ctypes
import signal
import threading
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol

from ._arrow import capsule_of_result, capsule_of_table, stream_in, width_of_schema
from ._errors import InterfaceError, Warning, make_error
from ._frames import data_frame, numpy_arrays, optional_module
from ._library import ResultHandle, WorldHandle, library
from ._result import Result, Row
from ._values import c_string, c_values

Parameters = Sequence[object] | Mapping[str, object]

_ALLOW_FILES = 1
_READ_ONLY = 2
_ROWS_READ_AHEAD = 1024


class ArrowTable(Protocol):
    def __arrow_c_stream__(self) -> object: ...


def connect(
    *, allow_files: bool = False, autocommit: bool = True, read_only: bool = False
) -> "Connection":
    """Makes an empty world in memory.

    `allow_files` lets SQL read and write files. Without `autocommit`, a statement begins a
    transaction unless one is open, and commit() or rollback() ends it. With `read_only`, nothing
    but load() changes the world.
    """
    return Connection(allow_files=allow_files, autocommit=autocommit, read_only=read_only)


def _ctrl_c_interrupts_this_thread() -> bool:
    return (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )


def _sized_bytes(data: object) -> tuple[bytes, int]:
    if not isinstance(data, bytes | bytearray | memoryview):
        raise make_error("invalid_argument", f"a saved world is bytes, not {type(data).__name__}")
    whole = bytes(data)
    return whole, len(whole)


def _warn_of(result: Result, stacklevel: int) -> None:
    for warning in result.warnings():
        warnings.warn(warning, Warning, stacklevel=stacklevel + 1)


class Connection:
    """A world. Threads may share it, and take turns. Leaving a `with` block closes it."""

    def __init__(
        self, *, allow_files: bool = False, autocommit: bool = True, read_only: bool = False
    ) -> None:
        self._start({"allow_files": allow_files, "autocommit": autocommit, "read_only": read_only})
        flags = (_ALLOW_FILES if allow_files else 0) | (_READ_ONLY if read_only else 0)
        library.entable_open(flags, self._world)

    def cursor(self) -> "Cursor":
        self._open_world()
        return Cursor(self)

    def execute(self, sql: str, parameters: Parameters | None = None) -> "Cursor":
        """Cursor.execute on a new cursor."""
        return Cursor(self)._keep(self._query(sql, parameters))

    def executemany(self, sql: str, rows: Iterable[Parameters]) -> "Cursor":
        """Cursor.executemany on a new cursor."""
        return Cursor(self).executemany(sql, rows)

    def create(self, component: str, table: ArrowTable) -> int:
        """Makes a component with a field for each column. Returns the number of new entities."""
        name = c_string(component, "the component's name")
        return self._import(library.entable_create_from_arrow, name, table)

    def insert(self, pattern: str, table: ArrowTable) -> int:
        """Inserts into a pattern such as "{A, B}", by column name. Returns the number of rows."""
        text = c_string(pattern, "the pattern")
        return self._import(library.entable_insert_from_arrow, text, table)

    def save(self) -> bytes:
        """The whole world, as SAVE would write it to a file. Warns of what it leaves out."""
        result = self._call(library.entable_save)
        _warn_of(result, stacklevel=2)
        return result.saved_world()

    def load(self, data: bytes | bytearray | memoryview) -> None:
        """Replaces the whole world with a saved one, as LOAD does."""
        _warn_of(self._run(library.entable_load, *_sized_bytes(data)), stacklevel=2)

    def merge(self, data: bytes | bytearray | memoryview) -> "Cursor":
        """Adds a saved world's entities, as IMPORT WORLD does, and gives their old and new ids."""
        return Cursor(self)._keep(self._run(library.entable_merge, *_sized_bytes(data)))

    def fork(self) -> "Connection":
        """An independent world that starts as this one is now, and shares its memory till then."""
        return self._copy(library.entable_fork, self._options)

    def snapshot(self) -> "Connection":
        """A read-only fork, which another thread may query while this world goes on."""
        return self._copy(library.entable_snapshot, self._options | {"read_only": True})

    def __getstate__(self) -> tuple[dict[str, bool], bytes]:
        return self._options, self.save()

    def __setstate__(self, state: tuple[dict[str, bool], bytes]) -> None:
        options, data = state
        Connection.__init__(self, **options)
        _warn_of(self._call(library.entable_load, *_sized_bytes(data)), stacklevel=2)

    @property
    def in_transaction(self) -> bool:
        answer = ctypes.c_bool()
        with self._lock:
            library.entable_in_transaction(self._open_world(), answer)
        return answer.value

    def commit(self) -> None:
        """Ends the transaction, if one is open, and keeps its changes."""
        self._end_transaction("COMMIT")

    def rollback(self) -> None:
        """Ends the transaction, if one is open, and undoes its changes."""
        self._end_transaction("ROLLBACK")

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Undoes the block's changes if it raises. Blocks nest, and other threads wait."""
        with self._lock:
            self._begin_unless_autocommit()
            if self.in_transaction:
                begin, keep = "SAVEPOINT python_block", "RELEASE python_block"
                undo = f"ROLLBACK TO python_block; {keep}"
            else:
                begin, keep, undo = "BEGIN", "COMMIT", "ROLLBACK"
            self._control(begin)
            self._open_blocks += 1
            try:
                yield
            except BaseException:
                if self._world:
                    self._if_in_transaction(undo)
                raise
            finally:
                self._open_blocks -= 1
            self._if_in_transaction(keep)

    def cancel(self) -> None:
        """Stops the statement that another thread is running, if there is one."""
        library.entable_cancel(self._open_world())

    def close(self) -> None:
        """Frees the world, once a running statement has ended. Cursors keep their rows."""
        with self._lock:
            library.entable_close(self._world)
            self._world.value = None

    def __enter__(self) -> "Connection":
        self._open_world()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _start(self, options: dict[str, bool]) -> None:
        self._options = options
        self._lock = threading.RLock()
        self._open_blocks = 0
        self._world = WorldHandle()

    def _copy(self, function: Any, options: dict[str, bool]) -> "Connection":
        copy = Connection.__new__(Connection)
        copy._start(options)
        with self._lock:
            function(self._open_world(), copy._world)
        return copy

    def _open_world(self) -> WorldHandle:
        if not self._world:
            raise InterfaceError("the connection is closed")
        return self._world

    def _control(self, sql: str) -> None:
        library.entable_query(self._open_world(), sql.encode(), None, 0, None)

    def _if_in_transaction(self, sql: str) -> None:
        with self._lock:
            if self.in_transaction:
                self._control(sql)

    def _end_transaction(self, sql: str) -> None:
        with self._lock:
            if self._open_blocks:
                raise make_error("transaction", "a transaction() block is open: leave it first")
            self._if_in_transaction(sql)

    def _begin_unless_autocommit(self) -> None:
        if not self._options["autocommit"] and not self.in_transaction:
            self._control("BEGIN")

    def _run(self, function: Any, *arguments: object) -> Result:
        with self._lock:
            self._begin_unless_autocommit()
            return self._call(function, *arguments)

    def _call(self, function: Any, *arguments: object) -> Result:
        handle = ResultHandle()
        watches_ctrl_c = _ctrl_c_interrupts_this_thread()
        with self._lock:
            world = self._open_world()
            try:
                if watches_ctrl_c:
                    library.entable_cancel_on_sigint(world)
                function(world, *arguments, handle)
            finally:
                if watches_ctrl_c:
                    library.entable_cancel_on_sigint(None)
        return Result(handle)

    def _query(self, sql: str, parameters: Parameters | None) -> Result:
        text = c_string(sql, "the SQL")
        given: Any = () if parameters is None else parameters
        if isinstance(given, Mapping):
            names = [c_string(name, "a parameter's name") for name in given]
            values = c_values(given.keys(), given.values())
            c_names = (ctypes.c_char_p * len(names))(*names)
            return self._run(library.entable_query_named, text, c_names, values, len(values))
        if isinstance(given, str | bytes) or not hasattr(type(given), "__getitem__"):
            kind = type(given).__name__
            raise make_error("invalid_argument", f"give parameters in a list or a dict, not {kind}")
        values = c_values(range(1, len(given) + 1), given)
        return self._run(library.entable_query, text, values, len(values))

    def _query_many(self, sql: str, rows: Iterable[Parameters]) -> int:
        with self.transaction():
            return sum(self._query(sql, row).changed for row in rows)

    def _import(self, function: Any, target: bytes, table: ArrowTable) -> int:
        capsule = capsule_of_table(table)
        return self._run(function, target, stream_in(capsule)).changed


class Cursor:
    """Runs statements, and holds the last one's result."""

    def __init__(self, connection: Connection) -> None:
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
        _warn_of(result, stacklevel=3)
        return self

    def _current(self) -> Result:
        self._require_open()
        result = self._result
        if result is None:
            raise InterfaceError("the cursor has no result; call execute() first")
        return result
