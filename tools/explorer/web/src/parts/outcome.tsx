// What a script gave.
import type { VNode } from "preact";
import type { Table } from "../data/api";
import { counted, duration, whole } from "../data/format";
import type { Run } from "../data/world";
import { Grid } from "./grid";
import { PlanTree } from "./plan_tree";
import { Warnings } from "./widgets";

function effect(rows: number | undefined, changed: number, micros: number): string {
  const parts = [
    rows !== undefined && counted(rows, "row"),
    changed > 0 && `${whole(changed)} changed`,
  ];
  return `${parts.filter(Boolean).join(", ") || "Done"} · ${duration(micros / 1000)}`;
}

export function summary({ columns, total, changed, micros, failure }: Run): string {
  return failure ? "Failed" : effect(columns.length > 0 ? total : undefined, changed, micros);
}

/** Each statement's outcome, where there were several. */
export function Statements({ run }: { run: Run }): VNode | null {
  const { outcomes, statements, failure } = run;
  if (statements < 2 || outcomes.length === 0) return null;
  const ran = (outcomes.at(-1)?.statement ?? 0) + 1;
  return (
    <details class="outcomes" open={failure !== undefined}>
      <summary>
        {failure && `${whole(ran)} of `}
        {counted(statements, "statement")} ran
        {failure && ", and what they did stays unless a transaction was rolled back"}
      </summary>
      <ol start={(outcomes[0]?.statement ?? 0) + 1}>
        {outcomes.map(({ text, rows, changed, micros }) => (
          <li>
            <code>{text}</code> <small>{effect(rows, changed, micros)}</small>
          </li>
        ))}
      </ol>
    </details>
  );
}

export function Outcome({ table }: { table: Table }): VNode {
  return (
    <>
      <Warnings warnings={table.warnings} />
      {table.plan.length > 0 ? (
        <PlanTree lines={table.plan} />
      ) : (
        table.columns.length > 0 && <Grid key={table} table={table} />
      )}
    </>
  );
}
