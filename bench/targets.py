"""The rows of the benchmark table, and what Entable has to reach in each.

To add a row, add a workload of that name to each contender that can do it, and a line here.
"""

from dataclasses import dataclass, field

PEERS = ("loop", "heap", "entt", "sqlite", "duckdb")
JUDGED_SIZES = (100_000, 1_000_000)
DEFAULT_SIZES = (1_000, 10_000, 100_000, 1_000_000)
COLLIDE_SIZES = (6_713, 100_000)
# A cost that is the same for each entity at both of these is linear.
LOAD_SIZES = (1_000_000, 10_000_000)


@dataclass(frozen=True)
class Row:
    name: str
    # "entt" is the fastest of EnTT's forms and "entt:view" is one. None makes the limit absolute.
    against: str | None
    # The most that Entable may cost, as a multiple of what it is measured against.
    limit: float
    # The workload that the others run, if it is not the one that has this row's name.
    beside: str | None = None
    sizes: tuple[int, ...] = JUDGED_SIZES
    other_limits: dict[int, float] = field(default_factory=dict)
    unit: str = "ns/entity"
    # Those that are measured when the command names none.
    shown_sizes: tuple[int, ...] = DEFAULT_SIZES

    def limit_at(self, size: int) -> float | None:
        return self.limit if size in self.sizes else self.other_limits.get(size)


def collide_rows(
    name: str, against: str, limit: float, beside: str | None = None
) -> tuple[Row, ...]:
    return tuple(
        Row(
            name + layout,
            against,
            limit,
            beside=beside + layout if beside else None,
            sizes=COLLIDE_SIZES,
            shown_sizes=COLLIDE_SIZES,
        )
        for layout in ("", "_crowded")
    )


def load_rows(name: str, against: str, limit: float, beside: str | None = None) -> tuple[Row, ...]:
    """The time, and the peak memory, which has no target."""
    return (
        Row(name, against, limit, beside=beside, sizes=LOAD_SIZES, shown_sizes=LOAD_SIZES),
        Row(name + "_peak", None, 0, sizes=(), unit="bytes/entity", shown_sizes=LOAD_SIZES),
    )


ROWS = (
    Row("move", "loop", 1.25, other_limits={1_000: 2.5}),
    Row("move_each", "loop", 1.25, beside="move"),
    Row("move_archetypes", "entable", 1.5, beside="move"),
    Row("filter", "loop", 2.5),
    Row("group", "duckdb", 1 / 3),
    Row("top10", "duckdb", 1 / 8),
    Row("hash_join", "duckdb", 1),
    Row("sort", "duckdb", 1),
    Row("chase", "entt", 1 / 1.8),
    Row("spawn_bulk", "entt:singly", 1 / 5),
    Row("spawn_one", "entt:singly", 1, beside="spawn_bulk"),
    Row("add_remove_one", "entt", 4),
    Row("add_remove_one_sparse", "entt", 1.25, beside="add_remove_one"),
    Row("add_remove", "entt", 1),
    Row("add_remove_sparse", "entt", 1, beside="add_remove"),
    Row("destroy", "entt", 1 / 2),
    Row("read_one", "entt", 2.5, unit="ns/read"),
    Row("read_entity", "sqlite", 1 / 4, unit="ns/read"),
    Row("read_unique", "sqlite", 1 / 4, unit="ns/read"),
    Row("new_query", "sqlite", 2, unit="ns/query"),
    Row("repeat_unread", "entable", 1 / 500, beside="group", sizes=(1_000_000,)),
    Row("repeat_one_row", "entable", 1 / 20, beside="group", sizes=(1_000_000,)),
    Row("snapshot", "entable", 1 / 20, beside="move", sizes=(1_000_000,)),
    Row("restore", "entable", 1 / 20, beside="move", sizes=(1_000_000,)),
    *collide_rows("collide_count", "loop", 2),
    *collide_rows("collide_update", "loop", 4),
    *collide_rows("collide_auto", "entable", 1.1, beside="collide_forced"),
    *load_rows("load_csv", "duckdb", 1.5),
    *load_rows("load_world", "entable", 1 / 5, beside="load_csv"),
    Row("memory", None, 40 + 24, unit="bytes/entity"),  # the fields take 40
)
