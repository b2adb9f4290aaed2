"""What a statement returned. It never changes, and does not need its world."""

import html
import itertools
import warnings
from ctypes import c_char, c_char_p, c_int32, c_size_t, c_uint64, c_void_p
from functools import cached_property
from typing import Any

from ._arrow import Batch
from ._errors import Warning
from ._library import TYPE_NAMES, ResultHandle, library

Row = tuple[Any, ...]

_SHOWN_ROWS = 50
_SHOWN_CHARACTERS = 200


class Result:
    def __init__(self, handle: ResultHandle) -> None:
        self.handle = handle
        rows, columns, changed = c_size_t(), c_size_t(), c_uint64()
        library.entable_result_size(handle, rows, columns)
        library.entable_result_changed(handle, changed)
        self.row_count = rows.value
        self.changed = changed.value
        self.columns = [self._column(index) for index in range(columns.value)]

    @staticmethod
    def kept(lent: int) -> "Result":
        handle = ResultHandle()
        library.entable_result_keep(lent, handle)
        return Result(handle)

    def _column(self, index: int) -> tuple[str, str]:
        name, type_number = c_char_p(), c_int32()
        library.entable_result_column(self.handle, index, name, type_number)
        return (name.value or b"").decode(errors="replace"), TYPE_NAMES[type_number.value]

    def warn(self, stacklevel: int) -> None:
        """Issues its warnings."""
        text = c_char_p()
        for index in itertools.count():
            library.entable_result_warning(self.handle, index, text)
            if text.value is None:
                return
            warnings.warn(text.value.decode(errors="replace"), Warning, stacklevel=stacklevel + 1)

    def saved_world(self) -> bytes:
        address, size = c_void_p(), c_size_t()
        library.entable_result_bytes(self.handle, address, size)
        # ctypes.string_at stops at 2 GB.
        return (c_char * size.value).from_address(address.value or 0).raw

    @cached_property
    def batch(self) -> Batch:
        return Batch(self.handle)

    def rows(self, first: int, count: int) -> list[Row]:
        """Fewer at the end."""
        wanted = range(self.row_count)[first : first + count]
        if not wanted:
            return []
        batch = self.batch
        cells = [batch.column(i, kind, wanted) for i, (_, kind) in enumerate(self.columns)]
        return list(zip(*cells, strict=True))

    def summary(self) -> str:
        if not self.columns:
            return f"{self.changed:,} changed"
        return "1 row" if self.row_count == 1 else f"{self.row_count:,} rows"

    def html(self) -> str:
        head = "".join(
            f"<th>{_escaped(name)}<br><small>{kind}</small></th>" for name, kind in self.columns
        )
        body = "".join(f"<tr>{self._html_cells(row)}</tr>" for row in self.rows(0, _SHOWN_ROWS))
        cut = f", the first {_SHOWN_ROWS} shown" if self.row_count > _SHOWN_ROWS else ""
        # The classes keep a notebook from typesetting what lies between dollar signs.
        return (
            '<table class="tex2jax_ignore mathjax_ignore">'
            f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
            f"<p>{self.summary()}{cut}</p>"
        )

    def _html_cells(self, row: Row) -> str:
        cells = zip(row, self.columns, strict=True)
        return "".join(f"<td>{_html_value(value, kind)}</td>" for value, (_, kind) in cells)


def _escaped(text: str) -> str:
    cut = "…" if len(text) > _SHOWN_CHARACTERS else ""
    return html.escape(text[:_SHOWN_CHARACTERS]) + cut


def _html_value(value: object, kind: str) -> str:
    if value is None:
        return "<i>NULL</i>"
    return f"{value:.7g}" if kind == "FLOAT" else _escaped(str(value))
