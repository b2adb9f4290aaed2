"""Connections."""

import contextlib
import ctypes
import signal
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol

from . import _callbacks
from ._arrow import capsule_of_table, stream_in
from ._columns import ColumnStream
from ._cursor import Cursor
from ._errors import InterfaceError, make_error
from ._functions import BatchFunction, type_number
from ._library import ResultHandle, SubscriptionHandle, WorldHandle, library
from ._progress import ProgressBar, has_watcher
from ._result import Result
from ._values import Parameters, c_positional, c_string, c_values

_ALLOW_FILES = 1
_READ_ONLY = 2


class ArrowTable(Protocol):
    def __arrow_c_stream__(self) -> object: ...


Table = ArrowTable | Mapping[str, Any]
OnChange = Callable[[Cursor, Cursor], object]


def connect(
    *,
    allow_files: bool = False,
    autocommit: bool = True,
    read_only: bool = False,
    progress: bool | None = None,
) -> "Connection":
    """Makes an empty world in memory.

    `allow_files` lets SQL read and write files. Without `autocommit`, a statement begins a
    transaction unless one is open, and commit() or rollback() ends it. With `read_only`, nothing
    but load() changes the world. `progress` shows a bar for a long statement, by default only in a
    terminal or a notebook.
    """
    return Connection(
        allow_files=allow_files, autocommit=autocommit, read_only=read_only, progress=progress
    )


class _CtrlC:
    """Lets Ctrl-C cancel the innermost call that the main thread is in."""

    def __init__(self) -> None:
        self.world: WorldHandle | None = None

    @staticmethod
    def interrupts_this_thread() -> bool:
        return (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )

    def cancel(self, world: WorldHandle | None) -> None:
        self.world = world
        library.entable_cancel_on_sigint(world or None)


_ctrl_c = _CtrlC()


def _sized_bytes(data: object) -> tuple[bytes, int]:
    if not isinstance(data, bytes | bytearray | memoryview):
        raise make_error(
            "invalid_argument", f"a saved world or a patch is bytes, not {type(data).__name__}"
        )
    whole = bytes(data)
    return whole, len(whole)


def _require_callable(function: object) -> None:
    if not callable(function):
        raise make_error("invalid_argument", f"a {type(function).__name__} cannot be called")


class Subscription:
    """The calls go on until close(), which leaving a `with` block does too."""

    def __init__(self, connection: "Connection") -> None:
        self._connection = weakref.ref(connection)
        self._handle = SubscriptionHandle()

    @property
    def is_incremental(self) -> bool:
        """Whether it costs what changed, or else runs its query again."""
        answer = ctypes.c_bool()
        library.entable_subscription_is_incremental(self._handle, answer)
        return answer.value

    def check(self) -> None:
        """Raises what the query or the callback did, the last time that the query ran."""
        library.entable_subscription_status(self._handle)

    def close(self) -> None:
        connection = self._connection()
        if connection is not None:
            with connection._lock:
                connection._subscriptions.discard(self)
                library.entable_subscription_free(self._handle)

    def __enter__(self) -> "Subscription":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Connection:
    """A world. Threads may share it, and take turns. Leaving a `with` block closes it."""

    def __init__(
        self,
        *,
        allow_files: bool = False,
        autocommit: bool = True,
        read_only: bool = False,
        progress: bool | None = None,
    ) -> None:
        self._start(
            {
                "allow_files": allow_files,
                "autocommit": autocommit,
                "read_only": read_only,
                "progress": progress,
            }
        )
        flags = (_ALLOW_FILES if allow_files else 0) | (_READ_ONLY if read_only else 0)
        library.entable_open(flags, self._world)
        self._watch_progress()

    def cursor(self) -> "Cursor":
        self._open_world()
        return Cursor(self)

    def execute(self, sql: str, parameters: Parameters | None = None) -> "Cursor":
        """Cursor.execute on a new cursor."""
        return Cursor(self)._keep(self._query(sql, parameters))

    def executemany(self, sql: str, rows: Iterable[Parameters]) -> "Cursor":
        """Cursor.executemany on a new cursor."""
        return Cursor(self).executemany(sql, rows)

    def create(self, component: str, table: Table) -> int:
        """Makes a component with a field for each column. Returns the number of new entities."""
        name = c_string(component, "the component's name")
        return self._import(library.entable_create_from_arrow, name, table)

    def insert(self, pattern: str, table: Table) -> int:
        """Inserts into a pattern such as "{A, B}", by column name. Returns the number of rows."""
        text = c_string(pattern, "the pattern")
        return self._import(library.entable_insert_from_arrow, text, table)

    def update(self, pattern: str, table: Table) -> int:
        """Sets fields, by column name, of the entities in the column `entity`. Returns how many."""
        text = c_string(pattern, "the pattern")
        return self._import(library.entable_update_from_arrow, text, table)

    def create_function(
        self,
        name: str,
        function: Callable[..., Any],
        parameters: Sequence[str],
        result: str,
        *,
        pure: bool = False,
        help: str = "",
    ) -> None:
        """Lets SQL call `function`, with an array for each parameter, on a batch of rows at a time.

        Types are named as in SQL. `pure` promises that the result follows from the arguments alone.
        """
        _require_callable(function)
        types = [type_number(each) for each in parameters]
        described = _callbacks.CFunction(
            c_string(name, "the function's name"),
            (ctypes.c_int32 * len(types))(*types),
            len(types),
            type_number(result),
            pure,
            help=c_string(help, "the help"),
            release=_callbacks.release,
            call_batch=_callbacks.on_batch,
        )
        work = BatchFunction(function, types, described.result)
        with self._lock:
            world = self._open_world()
            described.data = _callbacks.hand_over(work)
            library.entable_create_function(world, ctypes.byref(described))

    def add_system(
        self,
        name: str,
        function: Callable[["Connection"], object],
        *,
        before: str = "",
        after: str = "",
        every: int = 1,
    ) -> None:
        """Has TICK call `function` with the world that it runs in, which may be a fork of this."""
        _require_callable(function)
        if not 1 <= every < 2**63:
            raise make_error("invalid_argument", f"every must be at least 1, not {every}")
        names = [c_string(each, "a system's name") for each in (name, before, after)]

        def run(handle: int) -> None:
            with Connection._lent(handle) as world:
                function(world)

        with self._lock:
            world = self._open_world()
            system = _callbacks.CSystem(
                *names, every, _callbacks.on_system, _callbacks.hand_over(run), _callbacks.release
            )
            library.entable_add_system(world, ctypes.byref(system))

    def subscribe(
        self,
        sql: str,
        on_change: OnChange,
        parameters: Sequence[object] = (),
    ) -> Subscription:
        """Calls `on_change(entered, left)` with the query's rows now, and as they change."""
        text, values = c_string(sql, "the SQL"), c_positional(parameters)
        return self._subscribe(library.entable_subscribe, (text, values, len(values)), on_change)

    def observe(self, component: str, on_change: OnChange) -> Subscription:
        """Calls `on_change(added, removed)` with the entities that gain and lose a component."""
        name = c_string(component, "the component's name")
        return self._subscribe(library.entable_observe, (name,), on_change)

    def diff(self, earlier: "Connection") -> bytes:
        """A patch that turns the world `earlier`, such as a snapshot, into this one."""
        if not isinstance(earlier, Connection):
            raise make_error("invalid_argument", f"a {type(earlier).__name__} is not a world")
        first, second = sorted((self, earlier), key=id)
        with first._lock, second._lock:
            return self._call(library.entable_diff, earlier._open_world()).saved_world()

    def apply(self, patch: bytes | bytearray | memoryview) -> None:
        """Refuses a patch that is damaged, or was made for another state."""
        self._run(library.entable_apply, *_sized_bytes(patch)).warn(stacklevel=2)

    def checksum(self) -> int:
        """As checksum() in SQL."""
        answer = ctypes.c_int64()
        with self._lock:
            library.entable_checksum(self._open_world(), answer)
        return answer.value

    def save(self) -> bytes:
        """The whole world, as SAVE would write it to a file. Warns of what it leaves out."""
        result = self._call(library.entable_save)
        result.warn(stacklevel=2)
        return result.saved_world()

    def load(self, data: bytes | bytearray | memoryview) -> None:
        """Replaces the whole world with a saved one, as LOAD does."""
        self._run(library.entable_load, *_sized_bytes(data)).warn(stacklevel=2)

    def merge(self, data: bytes | bytearray | memoryview) -> "Cursor":
        """Adds a saved world's entities, as IMPORT WORLD does, and gives their old and new ids."""
        return Cursor(self)._keep(self._run(library.entable_merge, *_sized_bytes(data)))

    def fork(self) -> "Connection":
        """An independent world that starts as this one is now, and shares its memory till then."""
        return self._copy(library.entable_fork, self._options)

    def snapshot(self) -> "Connection":
        """A read-only fork, which another thread may query while this world goes on."""
        return self._copy(library.entable_snapshot, self._options | {"read_only": True})

    def __getstate__(self) -> tuple[dict[str, Any], bytes]:
        return self._options, self.save()

    def __setstate__(self, state: tuple[dict[str, Any], bytes]) -> None:
        options, data = state
        Connection.__init__(self, **options)
        self._call(library.entable_load, *_sized_bytes(data)).warn(stacklevel=2)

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

    def _start(self, options: dict[str, Any]) -> None:
        self._options = options
        self._lock = threading.RLock()
        self._open_blocks = 0
        self._world = WorldHandle()
        self._subscriptions: set[Subscription] = set()
        self._bar = ProgressBar()
        self._is_lent = False

    @staticmethod
    def _lent(handle: int) -> "Connection":
        """The world as a system has it."""
        lent = Connection.__new__(Connection)
        lent._start({"autocommit": True, "progress": False})
        lent._world.value, lent._is_lent = handle, True
        return lent

    def _watch_progress(self) -> None:
        wanted = self._options["progress"]
        if has_watcher() if wanted is None else wanted:
            data = _callbacks.hand_over(self._bar)
            library.entable_on_progress(
                self._world, _callbacks.on_progress, data, _callbacks.release
            )

    def _copy(self, function: Any, options: dict[str, Any]) -> "Connection":
        copy = Connection.__new__(Connection)
        copy._start(options)
        with self._lock:
            function(self._open_world(), copy._world)
        copy._watch_progress()
        return copy

    def _subscribe(
        self, call: Any, arguments: Sequence[object], on_change: OnChange
    ) -> Subscription:
        _require_callable(on_change)
        connection = weakref.ref(self)

        def tell(*results: int) -> None:
            if (world := connection()) is not None:
                on_change(*(Cursor(world)._keep(Result.kept(each)) for each in results))

        subscription = Subscription(self)
        with self._lock:
            world = self._open_world()
            callback = _callbacks.on_change, _callbacks.hand_over(tell), _callbacks.release
            call(world, *arguments, *callback, subscription._handle)
            self._subscriptions.add(subscription)
        return subscription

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
        watches_ctrl_c = _ctrl_c.interrupts_this_thread()
        with self._lock:
            world, outer = self._open_world(), _ctrl_c.world
            try:
                if watches_ctrl_c:
                    _ctrl_c.cancel(world)
                function(world, *arguments, handle)
            finally:
                if watches_ctrl_c:
                    _ctrl_c.cancel(outer)
                self._bar.clear()
        return Result(handle)

    def _query(self, sql: str, parameters: Parameters | None) -> Result:
        text = c_string(sql, "the SQL")
        given: Any = () if parameters is None else parameters
        if isinstance(given, Mapping):
            names = [c_string(name, "a parameter's name") for name in given]
            values = c_values(given.keys(), given.values())
            c_names = (ctypes.c_char_p * len(names))(*names)
            return self._run(library.entable_query_named, text, c_names, values, len(values))
        values = c_positional(given)
        return self._run(library.entable_query, text, values, len(values))

    def _query_many(self, sql: str, rows: Iterable[Parameters]) -> int:
        with contextlib.nullcontext() if self._is_lent else self.transaction():
            return sum(self._query(sql, row).changed for row in rows)

    def _import(self, function: Any, target: bytes, table: Table) -> int:
        if isinstance(table, Mapping):
            stream = ColumnStream(table)
            return self._run(function, target, stream.address).changed
        capsule = capsule_of_table(table)
        return self._run(function, target, stream_in(capsule)).changed
