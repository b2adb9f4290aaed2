// The archetype graph, lit by the query being written, above the table of the chosen archetype.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Archetype } from "../data/catalog";
import { bytes, counted, entities, sum, whole } from "../data/format";
import { preview, systemsByArchetype, tablePattern } from "../data/matches";
import { useLoad, useSession } from "../hooks";
import { Editor } from "../parts/editor";
import { Graph, MOST_DRAWN } from "../parts/graph";
import { Grid } from "../parts/grid";
import { Outcome, Statements, summary } from "../parts/outcome";
import { Empty, Panel, ProblemNote, RunButton } from "../parts/widgets";
import { edit, FIRST_ROWS, result, runScript } from "../state/page";
import { useStore } from "../state/store";
import { Stale, useDraft, useScript } from "./query";

function ArchetypeTable({
  archetype,
  systems,
}: {
  archetype: Archetype;
  systems: string[];
}): VNode {
  const { world, catalog, revision } = useSession();
  const sql = `SELECT entity, * FROM ${tablePattern(archetype.members, catalog)}`;
  const { value, problem } = useLoad(
    () => world.read(`${sql} LIMIT ${FIRST_ROWS}`),
    [sql, revision],
    { every: 1000 },
  );
  const tools = (
    <>
      {archetype.entities > FIRST_ROWS && `First ${FIRST_ROWS} of `}
      {entities(archetype.entities)} · {bytes(archetype.bytes)}
      <button onClick={() => edit(sql)}>Open as a query</button>
    </>
  );
  return (
    <Panel class="rows" title={<code>{archetype.components}</code>} tools={tools}>
      {systems.length > 0 && <div class="note">Matched by {systems.join(", ")}</div>}
      <ProblemNote problem={problem} />
      {value && <Grid table={value} />}
    </Panel>
  );
}

function ResultTable({ sql }: { sql: string }): VNode {
  const last = useStore(result);
  return (
    <Panel class="rows" title="Result" tools={last?.run && summary(last.run)}>
      {last && last.sql !== sql && <Stale />}
      <ProblemNote problem={last?.problem} />
      {last?.run && <Statements run={last.run} />}
      {last?.run && <Outcome table={last.run} />}
    </Panel>
  );
}

export function ArchetypesView(): VNode {
  const { world, catalog, revision } = useSession();
  const { archetypes } = catalog;
  const [sql, setSql] = useDraft();
  const script = useScript();
  const [id, select] = useState<number | "result" | undefined>(archetypes[0]?.id);
  const typed = useLoad(() => preview(world, sql), [sql, catalog.schema, revision], {
    delay: 150,
    every: 1000,
  }).value;
  const systems = useLoad(() => systemsByArchetype(world), [catalog.schema, revision], {
    every: 2000,
  }).value;
  const systemsOf = (archetype: Archetype): string[] => systems?.get(archetype.id) ?? [];
  const run = (): void => void runScript(world, sql).then(() => select("result"));

  const selected = archetypes.find((archetype) => archetype.id === id);
  const key = (
    <div class="legend">
      {archetypes.length > MOST_DRAWN && <span>The {MOST_DRAWN} largest</span>}
      <span>
        <span class="swatch lit" /> holds a match of the pattern
      </span>
      <span>
        <span class="swatch system" /> systems
      </span>
    </div>
  );
  return (
    <>
      <Panel
        class="input"
        title="Query"
        tools={
          <>
            {typed && !typed.problem && (
              <span role="status">
                Matches {entities(sum([...typed.matches.values()]))}, in {whole(typed.matches.size)}{" "}
                of {counted(archetypes.length, "archetype")}
              </span>
            )}
            <RunButton job={script} label="Run" onRun={run} />
          </>
        }
      >
        <Editor
          name="draft"
          label="SQL"
          text={sql}
          problem={typed?.problem}
          onChange={setSql}
          onRun={run}
        />
        <ProblemNote problem={typed?.problem} />
      </Panel>
      <Panel class="map" title="Archetype graph" tools={key}>
        {archetypes.length === 0 ? (
          <Empty title="No entities yet">
            Each set of components that an entity has will appear here.
          </Empty>
        ) : (
          <Graph
            matches={typed?.matches}
            systemsOf={systemsOf}
            selected={selected?.id}
            onSelect={select}
          />
        )}
      </Panel>
      {selected ? (
        <ArchetypeTable key={id} archetype={selected} systems={systemsOf(selected)} />
      ) : id === "result" ? (
        <ResultTable sql={sql} />
      ) : (
        <Panel class="rows" title="Table">
          <Empty title="Nothing chosen">Click an archetype to see its rows.</Empty>
        </Panel>
      )}
    </>
  );
}
