// Entities as points, with the controls of a player, beside the workbench.
import type { VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { Field } from "../data/catalog";
import { cellText, entities, toNumber, whole } from "../data/format";
import { labelOf, likelyAxes, numericFields, shadeChoices } from "../data/frames";
import type { Mapping, Picture, Shade } from "../data/frames";
import { useSession } from "../hooks";
import { Legend, Plot } from "../parts/plot";
import { coloursFor, NO_EXTENT, PLAIN, steadyExtent } from "../parts/scales";
import { Empty, Icon, Panel, ProblemNote, Select } from "../parts/widgets";
import { generation, inspected } from "../state/page";
import { SPEEDS, usePlayer, type Player } from "../state/player";
import { useKept, useStore } from "../state/store";
import { Workbench } from "./workbench";

const BY_TAGS = "components";
const MOST_OFFERED = 24;

function Transport({ player }: { player: Player }): VNode {
  const { world } = useSession();
  const { frame, latest, playing, speed } = player;
  const { tick = 0, earliest = 0 } = frame ?? {};
  const slider = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (slider.current && !slider.current.matches(":active")) slider.current.value = String(tick);
  }, [frame, latest]);
  return (
    <div class="transport">
      <button class="primary" onClick={() => player.setPlaying(!playing)}>
        <Icon name={playing ? "pause" : "play"} />
        {playing ? "Pause" : "Play"}
      </button>
      <button disabled={playing} onClick={player.step}>
        <Icon name="step" />
        Step
      </button>
      {world.writable && (
        <button onClick={player.startAgain}>
          <Icon name="again" />
          Start again
        </button>
      )}
      <Select
        label="Ticks a step"
        options={SPEEDS.map(String)}
        value={SPEEDS.indexOf(speed)}
        onChange={(i) => player.setSpeed(SPEEDS[i] ?? 1)}
      />
      <input
        ref={slider}
        type="range"
        aria-label="History"
        min={earliest}
        max={latest}
        disabled={!frame || earliest === frame.latest}
        onInput={(event) => player.seek(event.currentTarget.valueAsNumber)}
      />
      <span role="status">
        Tick {whole(tick)}
        {tick < latest && ` of ${whole(latest)}`}
      </span>
      {frame?.keepsHistory === false &&
        earliest === frame.latest &&
        (world.writable ? (
          <button onClick={player.keepHistory}>Keep history</button>
        ) : (
          <span class="muted">No history is kept</span>
        ))}
    </div>
  );
}

function Dots({ picture: { table, shades, mapping } }: { picture: Picture }): VNode {
  const chosen = useStore(inspected);
  const { x, y, shade } = mapping;
  const extents = useMemo(() => ({ x: NO_EXTENT, y: NO_EXTENT }), [labelOf(x), labelOf(y)]);
  const order = useMemo(
    () => [...(shade && "tags" in shade ? shade.tags : (shade?.labels ?? []))],
    [JSON.stringify(shade)],
  );
  const { marks, colours } = useMemo(() => {
    const cells = table.rows.map((row) => row[3] ?? null);
    const options = { cells, order, total: table.total };
    const colours = shade ? coloursFor(shades, table.types[3], options) : PLAIN;
    const marks = table.rows.map((row) => ({
      x: toNumber(row[1]),
      y: toNumber(row[2]),
      colour: colours.of(row[3]),
    }));
    for (const axis of ["x", "y"] as const) {
      extents[axis] = steadyExtent(
        marks.map((mark) => mark[axis]),
        extents[axis],
      );
    }
    return { marks, colours };
  }, [table]);
  return (
    <>
      <div class="controls key">
        <Legend colours={colours} />
        <span class="muted">
          {marks.length < table.total && `Drawing ${whole(marks.length)} of `}
          {entities(table.total)}
        </span>
      </div>
      <Plot
        shape="Points"
        marks={marks}
        x={{ title: labelOf(x), extent: extents.x }}
        y={{ title: labelOf(y), extent: extents.y }}
        chosen={table.rows.findIndex(([entity]) => entity === chosen)}
        describe={(i) =>
          (table.rows[i] ?? [])
            .slice(0, shade ? 4 : 3)
            .map(cellText)
            .join("  ")
        }
        onPick={(i) => (inspected.value = cellText(table.rows[i]?.[0]))}
      />
    </>
  );
}

/** By label. What is missing, or names nothing in this world, is guessed. */
interface Choices {
  x?: string;
  y?: string;
  shade?: string;
  tags?: string[];
}

function Stage({ axes, numbers }: { axes: [Field, Field]; numbers: Field[] }): VNode {
  const { catalog } = useSession();
  const [choices, setChoices] = useKept<Choices>("mapping", {});
  const named = (fields: Field[], label?: string): Field | undefined =>
    fields.find((field) => labelOf(field) === label);
  const x = named(numbers, choices.x) ?? axes[0];
  const y = named(numbers, choices.y) ?? axes[1];
  const { fields, tags, apart, likely } = shadeChoices(catalog, x, y);
  const byTags = {
    tags: choices.tags?.filter((tag) => tags.includes(tag)) ?? apart,
  };
  const fixed: Record<string, Shade | null> = { none: null, [BY_TAGS]: byTags };
  const picked = named(fields, choices.shade) ?? fixed[choices.shade ?? ""];
  const shade = picked === null ? undefined : (picked ?? likely);
  const mapping: Mapping = { x, y, shade };
  const player = usePlayer(mapping);

  const select = (label: string, role: keyof Choices, options: string[], value: string): VNode => (
    <Select
      label={label}
      options={options}
      value={options.indexOf(value)}
      onChange={(i) => setChoices({ ...choices, [role]: options[i] })}
    />
  );
  const lit = shade && "tags" in shade ? shade.tags : undefined;
  const toggle = (tag: string): void => {
    const next = tags.filter((it) => lit?.includes(it) !== (it === tag));
    setChoices({ ...choices, shade: BY_TAGS, tags: next });
  };
  const shadeLabel = !shade ? "none" : "tags" in shade ? BY_TAGS : labelOf(shade);
  const title = (
    <>
      {select("x", "x", numbers.map(labelOf), labelOf(x))}
      {select("y", "y", numbers.map(labelOf), labelOf(y))}
      {select("Colour", "shade", ["none", BY_TAGS, ...fields.map(labelOf)], shadeLabel)}
      {lit &&
        tags.slice(0, MOST_OFFERED).map((tag) => (
          <button class="chip" aria-pressed={lit.includes(tag)} onClick={() => toggle(tag)}>
            {tag}
          </button>
        ))}
    </>
  );
  return (
    <>
      <Panel class="stage" title={title}>
        <ProblemNote problem={player.problem} />
        {player.frame ? <Dots picture={player.frame} /> : <div class="plot" />}
        <Transport player={player} />
      </Panel>
      <Workbench player={player} mapping={mapping} />
    </>
  );
}

export function WorldView(): VNode {
  const { catalog } = useSession();
  const { count, time } = useStore(generation);
  // The catalogue may still be that of the world before.
  if (catalog.time < time) return <Empty title="Opening…" />;
  const numbers = numericFields(catalog);
  const [x, y] = likelyAxes(numbers, catalog);
  if (!x || !y)
    return (
      <Empty title="Nothing to plot">
        This view needs a component with numeric fields, such as a position.
      </Empty>
    );
  return <Stage key={count} axes={[x, y]} numbers={numbers} />;
}
