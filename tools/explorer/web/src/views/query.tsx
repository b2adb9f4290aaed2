// The editor, with its result as a table, a chart or a plan.
import type { VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { Failure, isHeld, problemOf, type Table } from "../data/api";
import type { Catalog, Component } from "../data/catalog";
import { whole } from "../data/format";
import { asQuery, inTyped, preview } from "../data/matches";
import { braces, quote } from "../data/sql";
import { useJob, useLoad, useSession } from "../hooks";
import { Chart } from "../parts/chart";
import { Editor } from "../parts/editor";
import { Outcome, Statements, summary } from "../parts/outcome";
import { Empty, Panel, ProblemNote, RunButton, Tabs } from "../parts/widgets";
import { download } from "../state/files";
import { draft, edit, reporting, result, running, runScript, stopScript } from "../state/page";
import { useKept, useStore } from "../state/store";

const MOST_LISTED = 500;
const TABS = ["Table", "Chart", "Plan"] as const;
type Tab = (typeof TABS)[number];

function startingQuery({ archetypes, byName }: Catalog): string {
  const names = archetypes[0]?.members.filter(
    ({ name, target }) => !target && byName.get(name)?.fields.length,
  );
  if (!names?.length) return "SELECT i, sin(i / 10.0) AS wave FROM range(100)";
  return `SELECT entity, * FROM ${braces(names.slice(0, 2).map(({ name }) => quote(name)))}`;
}

/** The query being written, which the Archetypes view shares. */
export function useDraft(): [string, (sql: string) => void] {
  const { catalog } = useSession();
  const starting = useMemo(() => startingQuery(catalog), [catalog.schema]);
  return [useStore(draft) ?? starting, (sql) => (draft.value = sql)];
}

/** For a RunButton. */
export const useScript = (): { busy: boolean; stop: () => void } => ({
  busy: useStore(running) !== undefined,
  stop: stopScript,
});

function SchemaItem({ component }: { component: Component }): VNode {
  const { name, kind, storage, entities, fields } = component;
  const note =
    kind !== "component" ? kind : storage === "sparse" ? storage : fields.length === 0 && "tag";
  return (
    <li>
      <button
        onClick={() =>
          edit(`SELECT ${kind === "component" ? "entity, " : ""}* FROM ${quote(name)}`)
        }
      >
        <b>{name}</b>
        {note && <span class="badge">{note}</span>}
        <small>{whole(entities)}</small>
      </button>
      {fields.map((field) => (
        <div>
          <span>{field.name}</span> <small>{field.type}</small>
        </div>
      ))}
    </li>
  );
}

function Schema(): VNode {
  const { components } = useSession().catalog;
  return (
    <Panel title="Components" class="schema">
      {components.length === 0 && (
        <Empty title="None yet">
          Start with CREATE COMPONENT, open a <a href="#files">file</a>, or take the{" "}
          <a href="#course">course</a>.
        </Empty>
      )}
      <ul>
        {components.slice(0, MOST_LISTED).map((component) => (
          <SchemaItem component={component} />
        ))}
        {components.length > MOST_LISTED && <li class="muted">The rest are in sys.components.</li>}
      </ul>
    </Panel>
  );
}

export function Stale(): VNode {
  return <div class="note warn stale">The SQL has changed since this ran.</div>;
}

export function QueryView(): VNode {
  const { world, catalog } = useSession();
  const [sql, setSql] = useDraft();
  const [tab, setTab] = useKept<Tab>("query-tab", "Table");
  const [measured, setMeasured] = useKept("measured", "", "visit");
  const script = useScript();
  const last = useStore(result);
  const plan = useJob<Table>();
  const typed = useLoad(
    async () => ({ sql, ...(await preview(world, sql)) }),
    [sql, catalog.schema],
    { delay: 400 },
  ).value;

  // On a copy of the world, so that a write changes nothing.
  const measure = (): void => {
    setMeasured(sql);
    plan.start((job) =>
      world.ask("plan", asQuery(sql), { job }).catch((error: unknown) => {
        throw new Failure(inTyped(problemOf(error), sql));
      }),
    );
  };
  useEffect(() => void (tab === "Plan" && measure()), [tab]);
  const run = (): void => (tab === "Plan" ? measure() : void runScript(world, sql));

  const shown =
    tab === "Plan"
      ? { ...plan, table: plan.value, sql: measured }
      : { ...script, table: last?.run, problem: last?.problem, sql: last?.sql };
  const { table, problem } = shown;
  const isStale = (table ?? problem) !== undefined && shown.sql !== sql && !shown.busy;
  const failure = shown.sql === sql ? problem : undefined;
  const typo = typed?.sql === sql && last?.sql !== sql ? typed.problem : undefined;
  const status = tab === "Plan" ? table && "Measured on a copy" : last?.run && summary(last.run);
  return (
    <>
      <Schema />
      <Panel
        title="SQL"
        class="input"
        tools={
          <>
            <kbd>Ctrl + Enter</kbd>
            <RunButton job={shown} label={tab === "Plan" ? "Measure" : "Run"} onRun={run} />
          </>
        }
      >
        <Editor
          name="draft"
          label="SQL"
          text={sql}
          problem={failure ?? typo}
          onChange={setSql}
          onRun={run}
        />
        {!failure && <ProblemNote problem={typo} />}
      </Panel>
      <Panel
        class="result"
        title={<Tabs label="Result" options={TABS} value={tab} onChange={setTab} />}
        tools={
          <>
            <span role="status">{shown.busy ? "Running…" : status}</span>
            {tab !== "Plan" && table && isHeld(table) && (
              <button
                onClick={() => reporting(download("result.csv", "csv", { kept: table.kept }))}
              >
                Download CSV
              </button>
            )}
          </>
        }
      >
        {isStale && <Stale />}
        <ProblemNote problem={problem} />
        {tab !== "Plan" && last?.run && <Statements run={last.run} />}
        {!table && !problem && (
          <Empty title="No result yet">Run a statement to see its rows here.</Empty>
        )}
        {table &&
          (tab === "Chart" && table.columns.length > 0 ? (
            <Chart key={JSON.stringify([shown.sql, table.types])} table={table} />
          ) : (
            <Outcome table={table} />
          ))}
        {table?.columns.length === 0 && !problem && (
          <Empty title="Done">The statement returns no rows.</Empty>
        )}
      </Panel>
    </>
  );
}
