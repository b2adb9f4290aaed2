"""Sweeps a simulation's parameters over Dask workers, and writes Parquet by run and tick.

    python sweep.py FOLDER [SCHEDULER_ADDRESS]

Without an address it starts two workers on this machine. On a cluster, FOLDER must be shared.
"""

import itertools
import sys
from pathlib import Path

import duckdb
import entable
import pyarrow as pa
import pyarrow.parquet as pq
from distributed import Client

MODEL = """
CREATE SINGLETON Air (gravity DOUBLE, drag DOUBLE);
CREATE COMPONENT Position (height DOUBLE DEFAULT 0);
CREATE COMPONENT Velocity (speed DOUBLE);
CREATE SYSTEM fly AS
  UPDATE {Position, Velocity}
  SET height = greatest(0, height + speed * 0.1),
      speed = speed - (Air.gravity + Air.drag * speed) * 0.1;
SET seed = 1;
INSERT INTO {Position, Velocity} (speed) SELECT 10 + 10 * random() FROM range(1000);
"""
GRAVITIES = [1.6, 9.8]
DRAGS = [0.0, 0.5]
TICKS = 30
TICKS_PER_FILE = 10


def simulate(folder: Path, run: int, gravity: float, drag: float) -> None:
    with entable.connect() as world:
        world.execute(MODEL)
        world.execute("UPDATE Air SET gravity = ?, drag = ?", [gravity, drag])
        for tick in range(TICKS_PER_FILE, TICKS + 1, TICKS_PER_FILE):
            world.execute(f"TICK {TICKS_PER_FILE}")
            state = world.execute(
                "SELECT Air.gravity, Air.drag, entity, height, speed FROM {Position, Velocity}"
            )
            partition = folder / f"run={run}" / f"tick={tick}"
            partition.mkdir(parents=True, exist_ok=True)
            pq.write_table(pa.table(state), partition / "state.parquet")


def sweep(client: Client, folder: Path) -> None:
    runs = enumerate(itertools.product(GRAVITIES, DRAGS))
    client.gather([client.submit(simulate, folder, run, *air) for run, air in runs])


def report(folder: Path) -> None:
    peaks = duckdb.execute(
        """SELECT run, gravity, drag, max(height) FROM read_parquet(?, hive_partitioning = true)
           GROUP BY ALL ORDER BY run""",
        [str(folder / "run=*" / "tick=*" / "state.parquet")],
    )
    for run, gravity, drag, peak in peaks.fetchall():
        print(f"run {run}: gravity {gravity}, drag {drag}, highest {peak:.1f} m")


def open_client(address: str | None) -> Client:
    if address is not None:
        return Client(address)
    return Client(host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address=None)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    output = Path(sys.argv[1]).resolve()
    with open_client(sys.argv[2] if len(sys.argv) == 3 else None) as cluster:
        sweep(cluster, output)
    report(output)
