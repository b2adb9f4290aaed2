"""The exceptions of DB-API 2.0, and which of the engine's error codes raises which."""


class Warning(UserWarning):
    """Issued through the warnings module for a statement that ran, but looks mistaken."""


class Error(Exception):
    """`code` is stable, such as "unknown_name". `line` and `column` count from 1; 0 is no place."""

    code: str = "invalid_argument"
    hint: str = ""
    line: int = 0
    column: int = 0


class InterfaceError(Error):
    """A connection or a cursor was used wrongly, such as after it was closed."""

    code = "misuse"


class DatabaseError(Error):
    """A statement failed, and changed nothing."""


class DataError(DatabaseError):
    """A value is out of range or does not convert."""


class IntegrityError(DatabaseError):
    """A constraint was broken, or an entity is dead."""


class InternalError(DatabaseError):
    """A fault in Entable itself."""


class NotSupportedError(DatabaseError):
    """A feature or a type that Entable does not have."""


class OperationalError(DatabaseError):
    """A file, a limit, a cancellation or the state of a transaction stopped the statement."""


class ProgrammingError(DatabaseError):
    """The SQL or its parameters are wrong."""


_CODES: dict[type[Error], str] = {
    InterfaceError: "misuse",
    DataError: "invalid_cast out_of_range cardinality bad_file",
    IntegrityError: "constraint dead_entity dependency",
    InternalError: "internal",
    NotSupportedError: "unsupported",
    OperationalError: "transaction not_allowed io limit out_of_memory cancelled timeout host",
    ProgrammingError: (
        "syntax unknown_name ambiguous_name duplicate_name type_mismatch invalid_statement "
        "invalid_argument"
    ),
}
_CLASSES = {code: kind for kind, codes in _CODES.items() for code in codes.split()}


def make_error(code: str, description: str) -> Error:
    error = _CLASSES.get(code, DatabaseError)(description)
    error.code = code
    return error
