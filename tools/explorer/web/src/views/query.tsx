// The editor, with its result as a table, a chart or a plan.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Failure, problemOf, ScratchWorld, type Table } from "../data/api";
import type { Catalog, Component } from "../data/catalog";
import { whole } from "../data/format";
import { inScript, preview } from "../data/plan";
import { braces, quote, statements } from "../data/sql";
import { useJob, useLoad, useSession } from "../hooks";
import { Chart } from "../parts/chart";
import { Editor } from "../parts/editor";
import { FIRST_ROWS } from "../parts/grid";
import { Outcome, summary } from "../parts/outcome";
import { Empty, Panel, ProblemNote, RunButton, Tabs } from "../parts/widgets";

/** The query being written, which the Archetypes view shares. */
export interface Draft {
  sql: string;
  onChange: (sql: string) => void;
}

const MOST_LISTED = 500;
const TABS = ["Table", "Chart", "Plan"] as const;

export function startingQuery({ archetypes, byName }: Catalog): string {
  const names = archetypes[0]?.members.filter(
    ({ name, target }) => !target && byName.get(name)?.fields.length,
  );
  if (!names?.length) return "SELECT i, sin(i / 10.0) AS wave FROM range(100)";
  return `SELECT entity, * FROM ${braces(names.slice(0, 2).map(({ name }) => quote(name)))}`;
}

function SchemaItem({ component }: { component: Component }): VNode {
  const { edit } = useSession();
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
          Start with CREATE COMPONENT, or take the <a href="#course">course</a>.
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

/** Measures the last statement on a copy of the world, so that a write changes nothing. */
async function measure(sql: string, job: string): Promise<Table> {
  const { text, from } = statements(sql).at(-1) ?? { text: "", from: 0 };
  const prefix = /^EXPLAIN\b/i.test(text) ? "" : "EXPLAIN ANALYZE ";
  const copy = new ScratchWorld();
  await copy.open("copy");
  try {
    return await copy.run(prefix + text, { job });
  } catch (error) {
    throw new Failure(inScript(problemOf(error), prefix, from));
  } finally {
    void copy.close();
  }
}

export function QueryView({ sql, onChange }: Draft): VNode {
  const { world, catalog, refresh } = useSession();
  const [tab, setTab] = useState<(typeof TABS)[number]>("Table");
  const [ran, setRan] = useState<string>();
  const result = useJob<Table>();
  const plan = useJob<Table>();
  const shown = tab === "Plan" ? plan : result;
  const typed = useLoad(
    async () => ({ sql, ...(await preview(world, sql)) }),
    [sql, catalog.schema],
    { delay: 400 },
  ).value;
  const typo = typed?.sql === sql ? typed.problem : undefined;

  const run = (into = tab): void => {
    setRan(sql);
    if (into === "Plan") plan.start((job) => measure(sql, job));
    else
      result.start((job) =>
        world.run(sql, { job, keep: true, count: FIRST_ROWS }).finally(refresh),
      );
  };
  const choose = (next: typeof tab): void => {
    setTab(next);
    if (next === "Plan") run(next);
  };

  const table = shown.value;
  const tools = (
    <>
      <kbd>Ctrl + Enter</kbd>
      <RunButton job={shown} label={tab === "Plan" ? "Measure" : "Run"} onRun={() => run()} />
    </>
  );
  return (
    <>
      <Schema />
      <Panel title="SQL" tools={tools} class="input">
        <Editor
          label="SQL"
          text={sql}
          problem={(ran === sql && shown.problem) || typo}
          onChange={onChange}
          onRun={() => run()}
        />
        {!(ran === sql && shown.problem) && <ProblemNote problem={typo} />}
      </Panel>
      <Panel
        class="result"
        title={<Tabs label="Result" options={TABS} value={tab} onChange={choose} />}
        tools={
          <span role="status">
            {shown.busy
              ? "Running…"
              : table && (tab === "Plan" ? "Measured on a copy" : summary(table))}
          </span>
        }
      >
        <ProblemNote problem={shown.problem} />
        {!table && !shown.problem && (
          <Empty title="No result yet">Run a statement to see its rows here.</Empty>
        )}
        {table &&
          (tab === "Chart" && table.columns.length > 0 ? (
            <Chart key={JSON.stringify([table.columns, table.types])} table={table} />
          ) : (
            <Outcome table={table} />
          ))}
        {table?.columns.length === 0 && <Empty title="Done">The statement returns no rows.</Empty>}
      </Panel>
    </>
  );
}
