// Entities as points, with play, pause, step and a slider through the history.
import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { problemOf, type Problem } from "../data/api";
import { cellText, entities, toNumber, whole } from "../data/format";
import {
  labelOf,
  loadFrame,
  plottable,
  type Frame,
  type Mapping,
  type Shade,
} from "../data/frames";
import { useSession } from "../hooks";
import { Legend, Plot } from "../parts/plot";
import { coloursFor, extentOf, NO_EXTENT, PLAIN } from "../parts/scales";
import { Empty, Icon, Panel, ProblemNote, Select } from "../parts/widgets";

const FRAME_TIME = 50;
const HISTORY = 200;

interface Player {
  frame?: Frame & { mapping: Mapping };
  problem?: Problem;
  playing: boolean;
  setPlaying: (playing: boolean) => void;
  step: () => void;
  seek: (tick: number) => void;
  keepHistory: () => void;
}

/** A step replays the history, then runs a TICK if it may, and else catches up with the host. */
function usePlayer(mapping: Mapping): Player {
  const { world } = useSession();
  const [{ frame, problem }, setShown] = useState<Pick<Player, "frame" | "problem">>({});
  const [playing, setPlaying] = useState(!world.writable);
  const requests = useRef({ last: 0, queue: Promise.resolve() });

  // One at a time; a request that another has overtaken is dropped, unless it writes.
  const show = (tick?: number, write?: string): void => {
    const request = ++requests.current.last;
    requests.current.queue = requests.current.queue.then(async () => {
      try {
        if (write) await world.run(write);
        if (request === requests.current.last)
          setShown({ frame: { ...(await loadFrame(world, mapping, tick)), mapping } });
      } catch (error) {
        setShown(({ frame }) => ({ frame, problem: problemOf(error) }));
        setPlaying(false);
      }
    });
  };
  const step = (): void => {
    if (frame && frame.tick < frame.latest) show(frame.tick + 1);
    else if (world.writable) show(undefined, "TICK");
    else show(frame && !playing ? frame.tick + 1 : undefined);
  };

  useEffect(() => show(playing ? undefined : frame?.tick), [JSON.stringify(mapping)]);
  useEffect(() => {
    if (!playing || !frame) return;
    const request = requestAnimationFrame(() => (timer = window.setTimeout(step, FRAME_TIME)));
    let timer = 0;
    return () => (cancelAnimationFrame(request), clearTimeout(timer));
  }, [playing, frame]);

  const seek = (tick: number): void => (setPlaying(false), show(tick));
  return {
    frame,
    problem,
    playing,
    setPlaying,
    step,
    seek,
    keepHistory: () => show(undefined, `SET history = ${HISTORY}`),
  };
}

function Transport({ frame, playing, setPlaying, step, seek, keepHistory }: Player): VNode {
  const { world } = useSession();
  const { tick = 0, latest = 0, earliest } = frame ?? {};
  const slider = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (slider.current && !slider.current.matches(":active")) slider.current.value = String(tick);
  }, [frame]);
  return (
    <div class="transport">
      <button class="primary" onClick={() => setPlaying(!playing)}>
        <Icon name={playing ? "pause" : "play"} />
        {playing ? "Pause" : "Play"}
      </button>
      <button disabled={playing} onClick={step}>
        <Icon name="step" />
        Step
      </button>
      <input
        ref={slider}
        type="range"
        aria-label="History"
        min={earliest ?? latest}
        max={latest}
        disabled={earliest === undefined}
        onInput={(event) => seek(event.currentTarget.valueAsNumber)}
      />
      <span role="status">
        Tick {whole(tick)}
        {tick < latest && ` of ${whole(latest)}`}
      </span>
      {earliest === undefined &&
        (world.writable ? (
          <button onClick={keepHistory}>Keep history</button>
        ) : (
          <span class="muted">No history is kept</span>
        ))}
    </div>
  );
}

function Stage({ mapping, choices }: { mapping: Mapping; choices: VNode }): VNode {
  const { inspect } = useSession();
  const player = usePlayer(mapping);
  const { table, mapping: drawn = mapping } = player.frame ?? {};
  // The axes only grow, so that they stand still while the entities move.
  const extents = useMemo(
    () => ({ x: NO_EXTENT, y: NO_EXTENT }),
    [labelOf(drawn.x), labelOf(drawn.y)],
  );
  const { marks, colours } = useMemo(() => {
    const rows = table?.rows ?? [];
    const colours = drawn.shade
      ? coloursFor(
          rows.map((row) => row[3] ?? null),
          table?.types[3],
        )
      : PLAIN;
    const marks = rows.map(([, x, y, shade]) => ({
      x: toNumber(x),
      y: toNumber(y),
      colour: colours.of(shade),
    }));
    extents.x = extentOf(
      marks.map(({ x }) => x),
      extents.x,
    );
    extents.y = extentOf(
      marks.map(({ y }) => y),
      extents.y,
    );
    return { marks, colours };
  }, [table]);

  const count =
    table &&
    `${marks.length < table.total ? `${whole(marks.length)} of ` : ""}${entities(table.total)}`;
  return (
    <Panel
      title={choices}
      tools={
        <>
          <Legend colours={colours} />
          {count}
        </>
      }
    >
      <ProblemNote problem={player.problem} />
      <Plot
        shape="Points"
        marks={marks}
        x={{ title: labelOf(drawn.x), extent: extents.x }}
        y={{ title: labelOf(drawn.y), extent: extents.y }}
        describe={(i) => table?.rows[i]?.map(cellText).join("  ") ?? ""}
        onPick={(i) => inspect(cellText(table?.rows[i]?.[0]))}
      />
      <Transport {...player} />
    </Panel>
  );
}

export function WorldView(): VNode {
  const { numbers, shades } = plottable(useSession().catalog);
  const [labels, setLabels] = useState<Partial<Record<keyof Mapping, string>>>({});
  const chosen = <T extends Shade>(from: T[], role: keyof Mapping): T | undefined =>
    from.find((it) => labelOf(it) === labels[role]);

  const start = Math.max(
    0,
    numbers.findIndex(({ name }) => /^(x|lon.*)$/i.test(name)),
  );
  const x = chosen(numbers, "x") ?? numbers[start];
  const y =
    chosen(numbers, "y") ??
    numbers.find(({ name }) => /^(y|lat.*)$/i.test(name)) ??
    numbers[start + 1] ??
    x;
  if (!x || !y)
    return (
      <Empty title="Nothing to plot">
        This view needs a component with numeric fields, such as a position.
      </Empty>
    );
  const shade =
    labels.shade === undefined
      ? shades.find(({ type }) => type === "TEXT" || type === "INT")
      : chosen(shades, "shade");

  const select = (label: string, role: keyof Mapping, options: string[], value?: Shade): VNode => (
    <Select
      label={label}
      options={options}
      value={value ? options.indexOf(labelOf(value)) : 0}
      onChange={(i) => setLabels({ ...labels, [role]: options[i] })}
    />
  );
  const choices = (
    <>
      {select("x", "x", numbers.map(labelOf), x)}
      {select("y", "y", numbers.map(labelOf), y)}
      {select("Colour", "shade", ["none", ...shades.map(labelOf)], shade)}
    </>
  );
  return <Stage mapping={{ x, y, shade }} choices={choices} />;
}
