// Marks on a canvas, under axes in SVG.
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { shortened, whole } from "../data/format";
import { useSize } from "../hooks";
import { bandAxis, linearAxis, type Colours, type Extent } from "./scales";

export const SHAPES = ["Bars", "Line", "Points"] as const;
export type Shape = (typeof SHAPES)[number];

export interface Mark {
  x: number;
  y: number;
  colour: string;
}

interface PlotProps {
  shape: Shape;
  marks: Mark[];
  /** Labels make bands, and a mark's x is then an index. */
  x: { title: string; extent: Extent; labels?: string[] };
  y: { title: string; extent: Extent };
  /** How many bars stand side by side in a band. */
  bars?: number;
  /** A mark to draw a ring round. */
  chosen?: number;
  describe: (mark: number) => string;
  onPick?: (mark: number) => void;
}

const MARGIN = { left: 68, right: 20, top: 14, bottom: 48 };

function drawLines(pen: CanvasRenderingContext2D, marks: Mark[]): void {
  const drawable = marks.filter(({ x, y }) => !Number.isNaN(x + y)).sort((a, b) => a.x - b.x);
  pen.lineWidth = 2;
  pen.lineJoin = "round";
  for (const colour of new Set(marks.map((mark) => mark.colour))) {
    pen.strokeStyle = colour;
    pen.beginPath();
    for (const mark of drawable) if (mark.colour === colour) pen.lineTo(mark.x, mark.y);
    pen.stroke();
  }
  if (drawable.at(0)?.x === drawable.at(-1)?.x) drawPoints(pen, drawable);
}

function drawPoints(pen: CanvasRenderingContext2D, marks: Mark[]): void {
  const room = Math.sqrt((pen.canvas.clientWidth * pen.canvas.clientHeight) / marks.length);
  const radius = Math.max(1.3, Math.min(4.5, 0.35 * room));
  pen.globalAlpha = 0.85;
  for (const { x, y, colour } of marks) {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  }
}

function drawBars(pen: CanvasRenderingContext2D, marks: Mark[], band: number, zero: number): void {
  const width = Math.max(1, Math.min(72, band * 0.72));
  for (const { x, y, colour } of marks) {
    pen.fillStyle = colour;
    pen.fillRect(x - width / 2, y, width, zero - y);
  }
}

function nearest(
  marks: Mark[],
  { offsetX, offsetY }: MouseEvent,
  shape: Shape,
): number | undefined {
  let best: number | undefined;
  let least = 30;
  marks.forEach(({ x, y }, i) => {
    const distance = Math.hypot(x - offsetX, shape === "Bars" ? 0 : y - offsetY);
    if (distance < least) [best, least] = [i, distance];
  });
  return best;
}

export function Plot({
  shape,
  marks,
  x,
  y,
  bars = 1,
  chosen = -1,
  describe,
  onPick,
}: PlotProps): VNode {
  const [ref, width, height] = useSize<HTMLDivElement>();
  const canvas = useRef<HTMLCanvasElement>(null);
  const [hovered, setHovered] = useState<number>();
  const across = Math.max(1, width - MARGIN.left - MARGIN.right);
  const down = Math.max(1, height - MARGIN.top - MARGIN.bottom);
  const xTicks = Math.floor(across / 64);
  const xAxis = x.labels ? bandAxis(x.labels, xTicks) : linearAxis(x.extent, xTicks);
  const yAxis = linearAxis(y.extent, Math.floor(down / 44));
  const toX = (value: number): number => MARGIN.left + across * xAxis.place(value);
  const toY = (value: number): number => MARGIN.top + down * (1 - yAxis.place(value));
  const placed = marks.map((mark) => ({ x: toX(mark.x), y: toY(mark.y), colour: mark.colour }));

  useLayoutEffect(() => {
    const pen = canvas.current?.getContext("2d");
    if (!pen) return;
    pen.canvas.width = width * devicePixelRatio;
    pen.canvas.height = height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    if (shape === "Bars")
      drawBars(pen, placed, across / (x.labels?.length ?? marks.length) / bars, toY(0));
    else if (shape === "Line") drawLines(pen, placed);
    else drawPoints(pen, placed);
  }, [marks, shape, width, height, ...x.extent, ...y.extent]);

  const bottom = MARGIN.top + down;
  const labelRoom = Math.floor(across / xAxis.ticks.length / 7);
  const ring = placed[chosen];
  const tip = hovered === undefined ? undefined : placed[hovered];
  return (
    <div class="plot" ref={ref}>
      <svg aria-hidden="true">
        {yAxis.ticks.map(({ value, label }) => (
          <g transform={`translate(${MARGIN.left} ${toY(value)})`}>
            <line x2={across} />
            <text x={-10} y={4} text-anchor="end">
              {label}
            </text>
          </g>
        ))}
        {xAxis.ticks.map(({ value, label }) => (
          <g transform={`translate(${toX(value)} ${bottom})`}>
            {!x.labels && <line y2={-down} />}
            <text y={18}>{shortened(label, labelRoom)}</text>
          </g>
        ))}
        <text class="title" x={MARGIN.left + across / 2} y={bottom + 38}>
          {x.title}
        </text>
        <text class="title" transform={`translate(18 ${MARGIN.top + down / 2}) rotate(-90)`}>
          {y.title}
        </text>
      </svg>
      <canvas
        ref={canvas}
        role="img"
        aria-label={`${y.title} against ${x.title}`}
        style={{ cursor: tip && onPick ? "pointer" : "default" }}
        onMouseMove={(event) => setHovered(nearest(placed, event, shape))}
        onMouseLeave={() => setHovered(undefined)}
        onClick={(event) => {
          const mark = nearest(placed, event, shape);
          if (mark !== undefined) onPick?.(mark);
        }}
      />
      {ring && !Number.isNaN(ring.x + ring.y) && (
        <div class="ring" style={{ left: ring.x, top: ring.y }} />
      )}
      {tip && hovered !== undefined && (
        <div
          class="tip"
          style={{
            left: tip.x,
            top: tip.y,
            translate: `${(-100 * tip.x) / width}% ${tip.y < 50 ? 40 : -140}%`,
          }}
        >
          {describe(hovered)}
        </div>
      )}
    </div>
  );
}

export function Legend({ colours }: { colours: Colours }): VNode {
  return (
    <div class="legend">
      {colours.legend.map(({ label, colours, count }) => (
        <span>
          <span class={colours.length > 1 ? "swatch ramp" : "swatch"}>
            {colours.map((background) => (
              <i style={{ background }} />
            ))}
          </span>
          {shortened(label, 32)}
          {count !== undefined && <small>{whole(count)}</small>}
        </span>
      ))}
    </div>
  );
}
