// The archetype graph, lit by the query being written, above the table of the chosen archetype.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { systemPatterns, type Archetype } from "../data/catalog";
import { bytes, counted, entities, sum, whole } from "../data/format";
import { matches, tablePattern, type Pattern } from "../data/patterns";
import { preview } from "../data/plan";
import { useLoad, useSession } from "../hooks";
import { Editor } from "../parts/editor";
import { Graph, MOST_DRAWN } from "../parts/graph";
import { FIRST_ROWS, Grid } from "../parts/grid";
import { Empty, Panel, ProblemNote } from "../parts/widgets";
import type { Draft } from "./query";

function ArchetypeTable({
  archetype,
  systems,
}: {
  archetype: Archetype;
  systems: string[];
}): VNode {
  const { world, catalog, revision, edit } = useSession();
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

export function ArchetypesView({ sql, onChange }: Draft): VNode {
  const { world, catalog } = useSession();
  const { archetypes } = catalog;
  const [id, select] = useState(archetypes[0]?.id);
  const typed = useLoad(() => preview(world, sql), [sql, catalog.schema], { delay: 150 }).value;
  const systems = useLoad(() => systemPatterns(world, catalog.systems), [catalog.schema]).value;

  const visits = (patterns: Pattern[] | undefined, archetype: Archetype): boolean =>
    patterns?.some((pattern) => matches(pattern, archetype, catalog)) ?? false;
  const isLit = (archetype: Archetype): boolean => visits(typed?.patterns, archetype);
  const systemsOf = (archetype: Archetype): string[] =>
    (systems ?? []).filter(([, patterns]) => visits(patterns, archetype)).map(([name]) => name);

  const lit = archetypes.filter(isLit);
  const selected = archetypes.find((archetype) => archetype.id === id);
  const key = (
    <div class="legend">
      {archetypes.length > MOST_DRAWN && <span>The {MOST_DRAWN} largest</span>}
      <span>
        <span class="swatch lit" /> matches the query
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
          <span role="status" hidden={!typed}>
            Matches {whole(lit.length)} of {counted(archetypes.length, "archetype")}, holding{" "}
            {entities(sum(lit.map((it) => it.entities)))}
          </span>
        }
      >
        <Editor label="SQL" text={sql} problem={typed?.problem} onChange={onChange} />
        <ProblemNote problem={typed?.problem} />
      </Panel>
      <Panel class="map" title="Archetype graph" tools={key}>
        {archetypes.length === 0 ? (
          <Empty title="No entities yet">
            Each set of components that an entity has will appear here.
          </Empty>
        ) : (
          <Graph isLit={isLit} systemsOf={systemsOf} selected={id} onSelect={select} />
        )}
      </Panel>
      {selected ? (
        <ArchetypeTable key={id} archetype={selected} systems={systemsOf(selected)} />
      ) : (
        <Panel class="rows" title="Table">
          <Empty title="Nothing chosen">Click an archetype to see its rows.</Empty>
        </Panel>
      )}
    </>
  );
}
