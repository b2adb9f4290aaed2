// A plan as a tree, with each step's rows and time where they were measured.
import type { VNode } from "preact";
import type { PlanLine } from "../data/api";
import { counted, duration, whole } from "../data/format";
import { treeOf, type Step } from "../data/plan";
import { Meter } from "./widgets";

function notesOf({ details, starts, rows = 0, examined = 0 }: Step): string[] {
  return [
    ...details,
    ...(starts === 0 ? ["never ran"] : []),
    ...(starts && starts > 1 ? [`started ${whole(starts)} times`] : []),
    ...(examined > rows ? [`examined ${whole(examined)}`] : []),
  ];
}

function Steps({ steps, longest }: { steps: Step[]; longest: number }): VNode {
  return (
    <ul>
      {steps.map((step) => (
        <li>
          <div class="step">
            <div class="what">
              <code>
                <b>{step.name}</b>
                {step.text}
              </code>
              {notesOf(step).map((detail) => (
                <small>{detail}</small>
              ))}
            </div>
            {Boolean(step.starts) && (
              <div class="cost">
                <span>{counted(step.rows ?? 0, "row")}</span>
                <span>{step.micros ? duration(step.micros / 1000) : ""}</span>
                <Meter share={(step.micros ?? 0) / longest} />
              </div>
            )}
          </div>
          {step.inputs.length > 0 && <Steps steps={step.inputs} longest={longest} />}
        </li>
      ))}
    </ul>
  );
}

export function PlanTree({ lines }: { lines: PlanLine[] }): VNode {
  const { steps, summary } = treeOf(lines);
  const longest = lines.reduce((most, { micros = 0 }) => Math.max(most, micros), 0);
  return (
    <div class="plan">
      <Steps steps={steps} longest={longest} />
      {summary.length > 0 && <p class="muted">{summary.join(" · ")}</p>}
    </div>
  );
}
