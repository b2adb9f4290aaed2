// The lines of a plan as a tree.
import type { PlanLine } from "./api";

export interface Step extends PlanLine {
  details: string[];
  inputs: Step[];
}

export interface Plan {
  steps: Step[];
  summary: string[];
}

export function treeOf(lines: PlanLine[]): Plan {
  const plan: Plan = { steps: [], summary: [] };
  const path: Step[] = [];
  for (const line of lines) {
    const parent = path[line.depth - 1];
    if (line.kind === "step") {
      (parent?.inputs ?? plan.steps).push(
        (path[line.depth] = { ...line, details: [], inputs: [] }),
      );
    } else {
      (parent?.details ?? plan.summary).push(line.text);
    }
  }
  return plan;
}
