// What a statement gave.
import type { VNode } from "preact";
import type { Table } from "../data/api";
import { counted, duration, sentence, whole } from "../data/format";
import { isPlan } from "../data/plan";
import { Grid } from "./grid";
import { PlanTree } from "./plan_tree";

export function summary({ columns, total, changed, micros }: Table): string {
  const parts = [
    columns.length > 0 && counted(total, "row"),
    changed > 0 && `${whole(changed)} changed`,
  ];
  return `${parts.filter(Boolean).join(", ") || "Done"} · ${duration(micros / 1000)}`;
}

export function Outcome({ table }: { table: Table }): VNode {
  return (
    <>
      {table.warnings.map((warning) => (
        <div class="note warn">{sentence(warning)}</div>
      ))}
      {isPlan(table) ? (
        <PlanTree table={table} />
      ) : (
        table.columns.length > 0 && <Grid key={table} table={table} />
      )}
    </>
  );
}
