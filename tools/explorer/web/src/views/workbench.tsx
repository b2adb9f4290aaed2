// Beside the World view: the singletons to change while it plays, and a query to watch over ticks.
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Failure, problemOf, type Cell, type Problem } from "../data/api";
import type { Field } from "../data/catalog";
import { cellText } from "../data/format";
import { labelOf, type Mapping } from "../data/frames";
import { overTicks, ROWS_A_TICK, type Series } from "../data/series";
import { literalFor, quote } from "../data/sql";
import { outline } from "../data/world";
import { useLoad, useSession } from "../hooks";
import { Editor } from "../parts/editor";
import { FieldInput } from "../parts/field_input";
import { SeriesPlot } from "../parts/series_plot";
import { Panel, ProblemNote } from "../parts/widgets";
import { settings } from "../state/files";
import type { Player } from "../state/player";
import { useKept } from "../state/store";

const MOST_SINGLETONS = 12;
const MOST_POINTS = 2000;

function Singletons({ player }: { player: Player }): VNode | null {
  const { world, catalog } = useSession();
  const { frame, copy, playing } = player;
  const singletons = catalog.components
    .filter(({ kind }) => kind === "singleton")
    .slice(0, MOST_SINGLETONS);
  const { value: values } = useLoad(
    async () => {
      const found = new Map<string, Cell | undefined>();
      for (const { name, fields } of frame ? singletons : []) {
        const { rows } = await copy.read(`SELECT * FROM ${quote(name)}`);
        fields.forEach((field, i) => found.set(labelOf(field), rows[0]?.[i]));
      }
      return found;
    },
    [catalog.schema, playing || frame],
    { every: playing ? 250 : undefined },
  );
  if (singletons.length === 0) return null;
  const set = (field: Field, text: string): void => {
    const sql = `UPDATE ${quote(field.component)} SET ${quote(field.name)} = ${literalFor(field, text)}`;
    player.write(sql, () => (settings.value = { ...settings.value, [labelOf(field)]: sql }));
  };
  const isPast = frame !== undefined && frame.tick < frame.latest;
  return (
    <Panel
      class="singletons"
      title="Singletons"
      tools={world.writable && (isPast ? "a change is made in the present" : "kept by Start again")}
    >
      <div class="fields">
        {singletons.map(({ name, fields }) => (
          <fieldset key={name}>
            <legend>{name}</legend>
            {fields.map((field) => (
              <FieldInput
                key={field.name}
                field={field}
                text={cellText(values?.get(labelOf(field)) ?? "")}
                disabled={!world.writable || field.type === "OBJECT"}
                onCommit={(text) => set(field, text)}
              />
            ))}
          </fieldset>
        ))}
      </div>
    </Panel>
  );
}

function likelyQuery({ x, shade }: Mapping): string {
  const count = (name: string): string => `(SELECT count(*) FROM ${quote(name)}) AS ${quote(name)}`;
  const names = shade && "tags" in shade && shade.tags.length > 0 ? shade.tags : [x.component];
  return `SELECT ${names.map(count).join(",\n  ")}`;
}

/** The kept ticks are read once. After that each frame adds its own. */
function useSeries(sql: string, player: Player): { series: Series; problem?: Problem } {
  const { frame, copy, starts } = player;
  const [series, setSeries] = useState<Series>(new Map());
  const [problem, setProblem] = useState<Problem>();
  const { value: past, problem: refusal } = useLoad(
    async (isWanted) => {
      setSeries(new Map());
      setProblem(undefined);
      if (!(await outline(sql)).every(({ asks }) => asks))
        throw new Failure({ code: "not_allowed", message: "only a query can be watched" });
      const kept = await overTicks(sql, isWanted);
      if (isWanted()) setSeries(kept);
      return { sql, starts };
    },
    [sql, starts],
  );
  const isReading = useRef(false);
  useEffect(() => {
    if (!frame || past?.sql !== sql || past.starts !== starts || isReading.current) return;
    isReading.current = true;
    const add = async (): Promise<void> => {
      const table = await copy.read(sql, { count: ROWS_A_TICK });
      setSeries((before) => {
        const kept = [...before].filter(([tick]) => tick <= frame.latest);
        const thinned = kept.length > MOST_POINTS ? kept.filter((_, i) => i % 2 === 0) : kept;
        return new Map([...thinned, [frame.tick, table]]);
      });
    };
    add()
      .catch((error: unknown) => setProblem(problemOf(error)))
      .finally(() => (isReading.current = false));
  }, [frame, past]);
  return { series, problem: refusal ?? problem };
}

function Watch({ player, mapping }: { player: Player; mapping: Mapping }): VNode {
  const [kept, keep] = useKept<{ typed?: string; watched?: string }>("watch", {});
  const watched = kept.watched ?? likelyQuery(mapping);
  const typed = kept.typed ?? watched;
  const { series, problem } = useSeries(watched, player);
  const watch = (): void => keep({ typed, watched: typed });
  return (
    <Panel
      class="watch"
      title="Over ticks"
      tools={
        <button disabled={typed === watched} onClick={watch}>
          Watch
        </button>
      }
    >
      <Editor
        name="watch"
        label="Query to watch"
        text={typed}
        problem={typed === watched ? problem : undefined}
        onChange={(text) => keep({ ...kept, typed: text })}
        onRun={watch}
      />
      <ProblemNote problem={problem} />
      {series.size > 0 && <SeriesPlot series={series} tick={player.frame?.tick} />}
    </Panel>
  );
}

export function Workbench({ player, mapping }: { player: Player; mapping: Mapping }): VNode {
  return (
    <div class="workbench">
      <Singletons player={player} />
      <Watch player={player} mapping={mapping} />
    </div>
  );
}
