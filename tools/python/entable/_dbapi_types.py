"""The type objects and constructors of DB-API 2.0. A date or a time is not a parameter."""

import datetime
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class _TypeObject:
    """Equal to each type code, in a cursor's description, that it covers."""

    codes: tuple[str, ...]

    def __eq__(self, other: object) -> bool:
        return other is self or other in self.codes

    def __hash__(self) -> int:
        return hash(self.codes)


STRING = _TypeObject(("TEXT",))
BINARY = _TypeObject(("BLOB",))
NUMBER = _TypeObject(("BOOL", "INT", "BIGINT", "FLOAT", "DOUBLE"))
DATETIME = _TypeObject(())
ROWID = _TypeObject(("ENTITY",))

Binary = bytes
Date = datetime.date
Time = datetime.time
Timestamp = datetime.datetime
DateFromTicks = datetime.date.fromtimestamp
TimestampFromTicks = datetime.datetime.fromtimestamp


def TimeFromTicks(ticks: float) -> datetime.time:  # noqa: N802
    return TimestampFromTicks(ticks).time()
