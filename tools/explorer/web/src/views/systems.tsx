// The systems in running order, with where a tick's time goes.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Table } from "../data/api";
import type { System } from "../data/catalog";
import { counted, duration, sum } from "../data/format";
import { quote } from "../data/sql";
import { records, type World } from "../data/world";
import { useJob, useLoad, useSession } from "../hooks";
import { Outcome } from "../parts/outcome";
import { Empty, Meter, Panel, ProblemNote, RunButton } from "../parts/widgets";
import { refresh } from "../state/page";

interface Timing {
  runs: number;
  rows: number;
  milliseconds: number;
}

const TICKS = 10;
const NOT_RUN: Timing = { runs: 0, rows: 0, milliseconds: 0 };

async function fetchTimings(world: World): Promise<Map<string, Timing>> {
  const sql = `SELECT name, runs, "rows", time AS milliseconds FROM sys.systems`;
  const systems = await records<Timing & { name: string }>(world, sql);
  return new Map(systems.map(({ name, ...timing }) => [name, timing]));
}

function Cost({ runs, rows, milliseconds, total }: Timing & { total: number }): VNode {
  return (
    <div class="cost">
      <span>
        {counted(runs, "run")}, {counted(rows, "row")}
      </span>
      <span>
        <b>{duration(milliseconds / Math.max(runs, 1))}</b> a run
      </span>
      <Meter share={milliseconds / total} />
      <span>{Math.round((100 * milliseconds) / total) || 0}%</span>
    </div>
  );
}

function SystemPlan({ name }: { name: string }): VNode {
  const { world, catalog } = useSession();
  const sql = `RUN ${quote(name)}`;
  const planned = useLoad(() => world.read(`EXPLAIN ${sql}`), [sql, catalog.schema]);
  const measured = useJob<Table>();
  const table = measured.value ?? planned.value;
  return (
    <>
      <div class="controls">
        <RunButton
          job={measured}
          label="Measure"
          onRun={() => measured.start((job) => world.ask("plan", sql, { job }))}
        />
        <small>
          {measured.value ? "One run, measured on a copy" : "Its plan for the present world"}
        </small>
      </div>
      <ProblemNote problem={measured.problem ?? planned.problem} />
      {table && <Outcome table={table} />}
    </>
  );
}

function Definition({ system: { name, reads, writes, sql } }: { system: System }): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <b>{name}</b>
        <small>
          reads {reads} · writes {writes}
        </small>
      </summary>
      <pre>{sql ?? "Written in C++."}</pre>
      {isOpen && sql !== null && <SystemPlan name={name} />}
    </details>
  );
}

export function SystemsView(): VNode {
  const { world, catalog, revision } = useSession();
  const { systems } = catalog;
  const work = useJob();
  const { value: timings, problem } = useLoad(() => fetchTimings(world), [revision], {
    every: 1000,
  });
  const write = (sql: string): void =>
    work.start((job) => world.write(sql, { job }).finally(refresh));
  if (systems.length === 0) {
    return (
      <Empty title="No systems yet">
        CREATE SYSTEM names statements to run at every TICK. Their time will show here.
      </Empty>
    );
  }
  const total = sum([...(timings?.values() ?? [])].map((timing) => timing.milliseconds));
  const tools = (
    <>
      {duration(total)} in all
      {world.writable && (
        <RunButton job={work} label={`Run ${TICKS} ticks`} onRun={() => write(`TICK ${TICKS}`)} />
      )}
    </>
  );
  return (
    <Panel title={`${counted(systems.length, "system")}, in running order`} tools={tools}>
      <ProblemNote problem={work.problem ?? problem} />
      <ol class="systems">
        {systems.map((system) => (
          <li key={system.name} class={system.enabled ? "" : "off"}>
            <input
              type="checkbox"
              aria-label={`Enable ${system.name}`}
              checked={system.enabled}
              disabled={!world.writable}
              onChange={() =>
                write(`ALTER SYSTEM ${quote(system.name)} ${system.enabled ? "DISABLE" : "ENABLE"}`)
              }
            />
            <Definition system={system} />
            <Cost {...(timings?.get(system.name) ?? NOT_RUN)} total={total} />
          </li>
        ))}
      </ol>
    </Panel>
  );
}
