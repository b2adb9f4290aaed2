// The archetype graph. An arrow leads from a set of components to a larger one.
import dagre from "@dagrejs/dagre";
import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Archetype, Catalog } from "../data/catalog";
import { entities, shortened, whole } from "../data/format";
import { memberText } from "../data/matches";
import { useSession, useSize } from "../hooks";
import { Icon } from "./widgets";

export const MOST_DRAWN = 60;

const WIDTH = 186;
const LINE = 17;
const MOST_LINES = 5;

interface Point {
  x: number;
  y: number;
}

interface Layout {
  width: number;
  height: number;
  places: Map<number, Point>;
  arrows: { path: string; label: string; at: Point; ends: number[] }[];
}

function capped(lines: string[]): string[] {
  const short = lines.map((line) => shortened(line, 23));
  if (lines.length <= MOST_LINES) return short;
  return [...short.slice(0, MOST_LINES - 1), `and ${lines.length - MOST_LINES + 1} more`];
}

/** The names, filled into lines. */
function wrapped(names: string[]): string[] {
  const lines: string[] = [];
  for (const name of names) {
    const last = lines.at(-1);
    if (last && last.length + name.length <= 20) lines[lines.length - 1] = `${last}, ${name}`;
    else lines.push(name);
  }
  return capped(lines.map((line, i) => (i + 1 < lines.length ? `${line},` : line)));
}

interface Node {
  archetype: Archetype;
  names: string[];
  systems: string[];
  height: number;
}

function nodeOf(archetype: Archetype, systems: string[]): Node {
  const names = archetype.members.map((member) => memberText(member));
  const node = {
    archetype,
    names: wrapped(names.length > 0 ? names : ["no components"]),
    systems: wrapped(systems),
  };
  const systemsHeight = systems.length > 0 ? 12 + LINE * node.systems.length : 0;
  return { ...node, height: 38 + LINE * node.names.length + systemsHeight };
}

function curve([start, ...rest]: Point[]): string {
  const bends = rest.map((point, i) => {
    const next = rest[i + 1] ?? point;
    const end =
      i + 2 >= rest.length ? next : { x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 };
    return i + 1 < rest.length ? `Q${point.x},${point.y} ${end.x},${end.y}` : "";
  });
  return `M${start?.x},${start?.y}${bends.join("")}`;
}

function layOut(nodes: Node[], edges: Catalog["edges"], rankdir: string): Layout {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir, nodesep: 18, ranksep: 44, marginx: 20, marginy: 20 });
  for (const { archetype, height } of nodes)
    graph.setNode(String(archetype.id), { width: WIDTH, height });
  for (const { source, target, added } of edges) {
    if (!graph.hasNode(String(source)) || !graph.hasNode(String(target))) continue;
    const label = `+ ${shortened(added[0] ?? "", 14)}${added.length > 1 ? ", …" : ""}`;
    graph.setEdge(String(source), String(target), {
      label,
      width: 6.4 * label.length,
      height: 16,
      labelpos: "c",
    });
  }
  dagre.layout(graph);
  return {
    width: graph.graph().width ?? 0,
    height: graph.graph().height ?? 0,
    places: new Map(graph.nodes().map((id) => [Number(id), graph.node(id)])),
    arrows: graph.edges().map((edge) => {
      const { points, label, x, y } = graph.edge(edge) as Point & {
        points: Point[];
        label: string;
      };
      return { path: curve(points), label, at: { x, y }, ends: [Number(edge.v), Number(edge.w)] };
    }),
  };
}

function NodeBox({ node, matched }: { node: Node; matched?: number }): VNode {
  const { archetype, names, systems, height } = node;
  const divider = 38 + LINE * names.length;
  return (
    <>
      <title>{archetype.components}</title>
      <rect width={WIDTH} height={height} rx={9} />
      {names.map((line, i) => (
        <text class="names" x={12} y={22 + LINE * i}>
          {line}
        </text>
      ))}
      <text class="count" x={12} y={divider - 12}>
        {matched !== undefined && matched < archetype.entities && `${whole(matched)} of `}
        {entities(archetype.entities)}
      </text>
      {systems.length > 0 && <line x2={WIDTH} y1={divider} y2={divider} />}
      {systems.map((line, i) => (
        <text class="system" x={12} y={divider + 18 + LINE * i}>
          {line}
        </text>
      ))}
    </>
  );
}

interface GraphProps {
  /** By archetype, how many entities match. These are lit. */
  matches?: Map<number, number>;
  systemsOf?: (archetype: Archetype) => string[];
  selected?: number;
  onSelect?: (id: number) => void;
}

export function Graph({ matches, systemsOf, selected, onSelect }: GraphProps): VNode {
  const { catalog } = useSession();
  const [ref, width, height] = useSize<HTMLDivElement>();
  const [zoom, setZoom] = useState(1);
  const nodes = [...catalog.archetypes]
    .sort((a, b) => b.entities - a.entities)
    .slice(0, MOST_DRAWN)
    .sort((a, b) => a.id - b.id)
    .map((archetype) => nodeOf(archetype, systemsOf?.(archetype) ?? []));
  const shape = JSON.stringify([
    nodes.map((node) => [node.archetype.id, node.height]),
    catalog.edges,
  ]);
  const [across, down] = useMemo(
    () => [layOut(nodes, catalog.edges, "LR"), layOut(nodes, catalog.edges, "TB")] as const,
    [shape],
  );
  const fit = (it: Layout): number =>
    Math.min(1.2, (width - 2) / it.width, (height - 2) / it.height);
  const layout = fit(across) >= fit(down) ? across : down;
  const scale = zoom * Math.max(0.62, fit(layout));
  useEffect(() => {
    const sheet = ref.current?.firstElementChild;
    const { x = 0, y = 0 } = layout.places.get(selected ?? nodes[0]?.archetype.id ?? 0) ?? {};
    sheet?.scrollTo(scale * x - width / 2, scale * y - height / 2);
  }, [zoom, width, height]);

  return (
    <div class="graph" ref={ref}>
      <div class="sheet">
        <svg
          width={scale * layout.width}
          height={scale * layout.height}
          viewBox={`0 0 ${layout.width} ${layout.height}`}
        >
          <marker
            id="arrow"
            viewBox="0 0 8 8"
            refX={8}
            refY={4}
            markerWidth={6}
            markerHeight={6}
            orient="auto"
          >
            <path d="M0 0L8 4L0 8z" />
          </marker>
          {layout.arrows.map(({ path, ends }) => (
            <path
              class={ends.includes(selected ?? -1) ? "arrow near" : "arrow"}
              d={path}
              marker-end="url(#arrow)"
            />
          ))}
          {layout.arrows.map(({ label, at }) => (
            <text class="change" x={at.x} y={at.y + 4}>
              {label}
            </text>
          ))}
          {nodes.map((node) => {
            const { id, entities, components } = node.archetype;
            const { x, y } = layout.places.get(id) ?? { x: 0, y: 0 };
            return (
              <g
                key={id}
                class={`node ${matches?.has(id) ? "lit" : ""} ${entities === 0 ? "vacant" : ""}`}
                transform={`translate(${x - WIDTH / 2} ${y - node.height / 2})`}
                role={onSelect && "button"}
                tabindex={onSelect && 0}
                aria-label={components}
                aria-current={id === selected}
                onClick={() => onSelect?.(id)}
                onKeyDown={({ key }) => key === "Enter" && onSelect?.(id)}
              >
                <NodeBox node={node} matched={matches?.get(id)} />
              </g>
            );
          })}
        </svg>
      </div>
      <div class="zoom">
        <button aria-label="Zoom out" onClick={() => setZoom(Math.max(0.2, zoom / 1.3))}>
          <Icon name="minus" />
        </button>
        <button aria-label="Zoom in" onClick={() => setZoom(Math.min(3, zoom * 1.3))}>
          <Icon name="plus" />
        </button>
      </div>
    </div>
  );
}
