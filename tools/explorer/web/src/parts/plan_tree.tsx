// A plan as a tree, with each step's rows and time where they were measured.
import type { VNode } from "preact";
import type { Table } from "../data/api";
import { counted, duration } from "../data/format";
import { allSteps, parsePlan, type Step } from "../data/plan";
import { Meter } from "./widgets";

const OPERATOR = /^(?:(?:[\w-]+ ){1,3}join\b|\S*)/;

function Steps({ steps, longest }: { steps: Step[]; longest: number }): VNode {
  return (
    <ul>
      {steps.map(({ title, details, inputs, rows, milliseconds }) => (
        <li>
          <div class="step">
            <div class="what">
              <code>
                <b>{OPERATOR.exec(title)}</b>
                {title.replace(OPERATOR, "")}
              </code>
              {details.map((detail) => (
                <small>{detail}</small>
              ))}
            </div>
            {rows !== undefined && (
              <div class="cost">
                <span>{counted(rows, "row")}</span>
                <span>{milliseconds !== undefined && duration(milliseconds)}</span>
                <Meter share={(milliseconds ?? 0) / longest} />
              </div>
            )}
          </div>
          {inputs.length > 0 && <Steps steps={inputs} longest={longest} />}
        </li>
      ))}
    </ul>
  );
}

export function PlanTree({ table }: { table: Table }): VNode {
  const { steps, summary } = parsePlan(table);
  const longest = Math.max(...allSteps(steps).map((step) => step.milliseconds ?? 0));
  return (
    <div class="plan">
      <Steps steps={steps} longest={longest} />
      {summary.length > 0 && <p class="muted">{summary.join(" · ")}</p>}
    </div>
  );
}
