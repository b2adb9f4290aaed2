"""The rows of the benchmark table, and what Entable has to reach in each.

To add a row, add a workload of that name to each contender that can do it, and a line here.
"""

import math
from dataclasses import dataclass, field, replace

PEERS = ("loop", "heap", "entt", "sqlite", "duckdb", "mesa")
JUDGED_SIZES = (100_000, 1_000_000)
DEFAULT_SIZES = (1_000, 10_000, 100_000, 1_000_000)
# For the rows that show that cost stays linear.
LINEAR_SIZES = (*DEFAULT_SIZES, 10_000_000)
SYSTEM_SIZES = (1_000, *JUDGED_SIZES)
HUGE_SIZES = (10_000_000,)
FRAME_SIZES = (10_000, 100_000, 1_000_000)
# Two timings of the same code differ by about this much.
NO_SLOWER = 1.05
COLLIDE_SIZES = (6_713, 100_000)
TREE_SIZES = (81_000,)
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
    # How far the answers may differ, as a part of them.
    tolerance: float = 1e-11
    # The key in MEANS of the set that it belongs to.
    mean: str | None = None
    # If so it is timed once.
    takes_seconds: bool = False

    @property
    def needed_contenders(self) -> list[str]:
        return [self.against.split(":")[0]] if self.against else []

    def limit_at(self, size: int) -> float | None:
        return self.limit if size in self.sizes else self.other_limits.get(size)


def model_rows(name: str, agents: int) -> tuple[Row, Row]:
    """Each contender has its own random numbers. `outcomes` compares them more closely."""
    turns = Row(name, "loop", 8, sizes=(agents,), shown_sizes=(agents,), unit="ms", tolerance=0.25)
    many = (100 * agents,)
    at_once = replace(turns, name=name + "_at_once", limit=3, sizes=many, shown_sizes=many)
    return turns, replace(at_once, takes_seconds=True)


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


def two_thread_row(name: str, limit: float, sizes: tuple[int, ...] = JUDGED_SIZES) -> Row:
    """Beside one thread. Worlds that are too small to gain must not lose."""
    small = [size for size in DEFAULT_SIZES if size < min(sizes)]
    return Row(
        name + "_two_threads",
        "entable",
        limit,
        beside=name,
        sizes=sizes,
        other_limits=dict.fromkeys(small, NO_SLOWER),
        shown_sizes=(*small, *sizes),
    )


def archetype_row(name: str, limit: float, beside: str, unit: str) -> Row:
    """Each entity has an archetype to itself."""
    return Row(name, None, limit, beside=beside, sizes=(10_000,), unit=unit, shown_sizes=(10_000,))


def spread_row(name: str, beside: str) -> Row:
    """Over 1,024 archetypes, beside one."""
    return Row(name, "entable", 1.5, beside=beside, sizes=(1_000_000,), other_limits={100_000: 3})


def links_row(suffix: str, limit: float, unit: str) -> Row:
    """Beside the same pairs as a plain component."""
    name, beside = "insert_links" + suffix, "insert_pairs" + suffix
    return Row(name, "entable", limit, beside, HUGE_SIZES, unit=unit, shown_sizes=HUGE_SIZES)


def growth_rows(names: str, limit: float) -> list[Row]:
    """Those of entable_plans.cc, beside a world of a tenth the size, which has other answers."""
    return [
        Row(
            "plan_" + name,
            "entable",
            limit,
            beside=f"plan_{name}_tenth",
            unit="ns/statement",
            shown_sizes=JUDGED_SIZES,
            tolerance=math.inf,
        )
        for name in names.split()
    ]


def analytic_row(name: str) -> Row:
    """Those of analytic.h. The engines add up floats in different orders."""
    name = "analytic_" + name
    return Row(name, "duckdb", 2, shown_sizes=JUDGED_SIZES, tolerance=1e-9, mean="analytic")


def everyday_row(name: str) -> Row:
    is_numeric = not any(word in name for word in ("text", "like", "group", "sparse"))
    return Row("everyday_" + name, "loop", 2 if is_numeric else 3, shown_sizes=JUDGED_SIZES)


def system_rows(names: str, limit: float, mean: str | None = None) -> list[Row]:
    """Those of systems.h. A loop may fuse a multiply and an add, so its floats differ a little."""
    compiled = [
        Row("system_" + name, "loop", limit, shown_sizes=SYSTEM_SIZES, tolerance=1e-6, mean=mean)
        for name in names.split()
    ]
    interpreted = [
        replace(
            row,
            name=row.name.replace("system_", "no_jit_"),
            beside=row.name,
            sizes=(),
            shown_sizes=JUDGED_SIZES,
            mean="no_jit" if mean else None,
        )
        for row in compiled
    ]
    return compiled + interpreted


# For a set of rows, the most that the geometric mean of its ratios may be at each size.
MEANS = {
    "systems": {1_000: 2.5, 100_000: 1.25, 1_000_000: 1.25},
    "no_jit": {100_000: 4.0, 1_000_000: 4.0},
    "analytic": {100_000: 0.8, 1_000_000: 0.8},
}


# What entable_members.cc puts beside a number.
MEMBERS = ("optional", "string", "object")

# The statements of everyday.h.
EVERYDAY = (
    "double",
    "integer",
    "case",
    "clamp",
    "sqrt",
    "where_1",
    "where_50",
    "where_99",
    "null_update",
    "null_sum",
    "null_filter",
    "text_equal",
    "text_less",
    "text_group",
    "long_text_group",
    "many_groups",
    "like_prefix",
    "like_part",
    "sparse_with",
    "sparse_without",
    "sparse_update",
)

ANALYTIC = """pricing cheapest unshipped late_orders local_volume forecast trade share profit
    returns stock_value modes order_counts promotion best_supplier supplier_counts small_orders
    large_orders discounted waiting"""

ROWS = (
    Row("move", "loop", 1.25, other_limits={1_000: 2.5}, shown_sizes=LINEAR_SIZES),
    Row("move_each", "loop", 1.25, beside="move"),
    Row("move_vectors", "loop", 1.25, beside="move"),
    Row("move_vectors_each", "loop", 1.25, beside="move"),
    Row("filter_enum", "entable", NO_SLOWER, beside="filter_integer"),
    Row("merge_scene", "entable", 3, beside="load_scene", shown_sizes=JUDGED_SIZES),
    Row("move_tracked", "entable", 2, beside="move"),
    Row("move_each_tracked", "entable", 2, beside="move_each"),
    Row("move_history", "entable", 2.5, beside="move_tick"),
    spread_row("move_archetypes", "move"),
    spread_row("move_each_archetypes", "move_each"),
    *(Row("each_beside_" + member, "entable", 3, beside="each_plain") for member in MEMBERS),
    Row("each_page_beside_string", "entable", 3, beside="each_plain"),
    Row("each_calling_beside_string", "entable", 3, beside="each_calling_plain"),
    *(Row("tag_beside_" + member, "entable", 2, beside="tag_plain") for member in MEMBERS),
    *(
        Row("write_" + kind, "sqlite", 1 / 3, beside="write_indexed", unit="ns/write")
        for kind in ("indexed", "checked", "delete_rule", "link", "link_typed")
    ),
    Row("calls_mixed", "entable", 1.5, beside="calls_apart", unit="ns/three calls"),
    links_row("", 3, "ns/link"),
    links_row("_memory", 2, "bytes/link"),
    links_row("_peak", 2, "bytes/link"),
    Row("filter", "loop", 1.25, shown_sizes=LINEAR_SIZES),
    Row("group", "duckdb", 1 / 3, shown_sizes=LINEAR_SIZES),
    Row("top10", "duckdb", 1 / 8, shown_sizes=LINEAR_SIZES),
    Row("hash_join", "duckdb", 1, shown_sizes=LINEAR_SIZES),
    Row("sort", "duckdb", 1, shown_sizes=LINEAR_SIZES),
    Row("chase", "entt", 1 / 1.8, shown_sizes=LINEAR_SIZES),
    Row("chase_mixed", "entt", 0.56),
    Row("spawn_bulk", "entt:singly", 1 / 5, shown_sizes=LINEAR_SIZES),
    Row("spawn_one", "entt:singly", 1, beside="spawn_bulk"),
    Row("add_remove_one", "entt", 4),
    Row("add_remove_one_sparse", "entt", 1.25, beside="add_remove_one"),
    Row("add_remove", "entt", 1, shown_sizes=LINEAR_SIZES),
    Row("add_remove_sparse", "entt", 1, beside="add_remove"),
    Row("destroy", "entt", 1 / 2, shown_sizes=LINEAR_SIZES),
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
    *(everyday_row(name) for name in EVERYDAY),
    *system_rows("regen cooldown age animate animate_each damage dice states", 2, "systems"),
    *system_rows("where_1 where_50 where_99 shield haste economy gravity", 2, "systems"),
    *system_rows("limit_speed seek spin wrap bounce sleep grid", 2, "systems"),
    *system_rows("team_hp energy threat", 2, "systems"),
    *system_rows("count_near count_hurt", 1.25, "systems"),
    # These beat a loop that calls the C library by so much that they would flatter the mean.
    *system_rows("heading aim fog falloff tide growth", 1 / 3),
    Row("system_tick", "loop", 1 / 1.5, sizes=HUGE_SIZES, shown_sizes=HUGE_SIZES, tolerance=1e-6),
    *growth_rows("event_join in_events two_indexes hub_exists hub_limit either_end sparse_or", 2),
    *growth_rows("fire row_in exists_equal or_join or_recursion other_in_team best_in_team", 15),
    *growth_rows("between previous nested_in nearest_enemy tick_pairs lateral depth", 15),
    *(
        Row(name, "entable", 1.5, name + "_by_hand", unit="ns/statement", shown_sizes=JUDGED_SIZES)
        for name in ("fire_system", "event_system", "update_in", "update_exists", "delete_exists")
    ),
    *model_rows("flocking", 400),
    *model_rows("schelling", 8_000),
    *model_rows("wolves", 1_500),
    Row("transform_tree", "entt", 1, sizes=TREE_SIZES, shown_sizes=TREE_SIZES),
    *(analytic_row(name) for name in ANALYTIC.split()),
    *(
        Row("window_" + name, "duckdb", 1, shown_sizes=JUDGED_SIZES, tolerance=1e-9)
        for name in ("rank", "lag", "moving_average")
    ),
    Row("frame", "entt", 1, sizes=FRAME_SIZES),
    Row("frame_p99", "entt", 1, sizes=FRAME_SIZES),
    Row("turn", None, 100, unit="ns/statement"),
    archetype_row("archetypes_scan", 100, "filter", "ns/archetype"),
    archetype_row("archetypes_memory", 4096, "memory", "bytes/archetype"),
    two_thread_row("chase", 1 / 1.6),
    two_thread_row("group", 1 / 1.6),
    two_thread_row("collide_update", 1 / 1.6, COLLIDE_SIZES),
    *(
        two_thread_row(name, NO_SLOWER)
        for name in ("move", "filter", "top10", "sum", "sort", "hash_join", "frame")
    ),
    *load_rows("load_csv", "duckdb", 1.5),
    *load_rows("load_world", "entable", 1 / 5, beside="load_csv"),
    # The fields take 40.
    Row("memory", None, 40 + 24, unit="bytes/entity", shown_sizes=LINEAR_SIZES),
)
