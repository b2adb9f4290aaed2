// The numbers of a query, as lines over ticks.
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { tally } from "../data/api";
import { readings, type Series } from "../data/series";
import { Legend, Plot } from "./plot";
import { coloursFor, extentOf, uncounted } from "./scales";

/** The reading at `tick` gets a ring. */
export function SeriesPlot({ series, tick }: { series: Series; tick?: number }): VNode {
  const { points, colours, marks } = useMemo(() => {
    const points = readings(series);
    const lines = tally(points.map(({ line }) => line));
    const colours = uncounted(coloursFor(lines, "TEXT", { order: [...lines.keys()].map(String) }));
    const marks = points.map((it) => ({ x: it.tick, y: it.value, colour: colours.of(it.line) }));
    return { points, colours, marks };
  }, [series]);
  if (points.length === 0) return <div class="note">It gives no number to draw.</div>;
  const [only, second] = colours.legend;
  return (
    <div class="series">
      {second && <Legend colours={colours} />}
      <Plot
        shape="Line"
        marks={marks}
        x={{ title: "tick", extent: extentOf(marks.map(({ x }) => x)) }}
        y={{ title: second ? "" : (only?.label ?? ""), extent: extentOf(marks.map(({ y }) => y)) }}
        chosen={points.findIndex((point) => point.tick === tick)}
        describe={(i) => `${points[i]?.line} ${points[i]?.value} at tick ${points[i]?.tick}`}
      />
    </div>
  );
}
