// The report of EXPLAIN NORMAL FORM, with its fixes.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { records } from "../data/api";
import { bytes, sentence } from "../data/format";
import { quote } from "../data/sql";
import { useJob, useSession } from "../hooks";
import { Empty, Icon, Panel, ProblemNote, RunButton } from "../parts/widgets";

const FORMS = ["1NF", "2NF", "3NF", "BCNF", "4NF", "5NF"];

interface Finding {
  kind: string;
  determinant: string | null;
  dependents: string | null;
  violates: string | null;
  wasted_bytes: number | null;
  fix: string | null;
}

const MEANINGS: Record<string, string> = {
  dependency: "Rows that agree on the left agree on the right, so the right is stored many times.",
  coincidence: "This holds, but so few rows bear it out that it is probably chance.",
  "null together": "These fields are empty in the same rows: they are a component in hiding.",
  constant: "Every row has the same value.",
  multivalued: "The two sides vary independently, so every combination is stored.",
};

function Verdict({ verdict, keys }: { verdict: Finding; keys: Finding[] }): VNode {
  const reached = FORMS.indexOf(verdict.determinant ?? "");
  return (
    <div class="verdict">
      <ol>
        {FORMS.map((form, i) => (
          <li class={i <= reached ? "reached" : form === verdict.violates ? "broken" : ""}>
            {i <= reached && <Icon name="check" />}
            {form === verdict.violates && <Icon name="close" />}
            {form}
          </li>
        ))}
      </ol>
      <p role="status">
        <b>{reached < 0 ? "Not established" : `In ${verdict.determinant}`}:</b> {verdict.dependents}
        .
      </p>
      <p class="muted">
        Keys: {keys.map((key) => `(${key.determinant})`).join(", ")}. All of this holds in today's
        data only.
      </p>
    </div>
  );
}

function FindingCard({
  finding,
  onApply,
}: {
  finding: Finding;
  onApply: (fix: string) => void;
}): VNode {
  const { world, edit } = useSession();
  const { kind, determinant, dependents, violates, wasted_bytes: wasted, fix } = finding;
  return (
    <section class="finding">
      <header>
        <code>
          {determinant && `${determinant} → `}
          {dependents}
        </code>
        <span class="badge">{sentence(kind)}</span>
        {violates && <span class="badge broken">Breaks {violates}</span>}
        {wasted !== null && <small>{bytes(wasted)} wasted</small>}
      </header>
      <p class="muted">{MEANINGS[kind]}</p>
      {fix && (
        <footer>
          <pre>{fix}</pre>
          <button onClick={() => edit(fix)}>Edit</button>
          {world.writable && (
            <button class="primary" onClick={() => onApply(fix)}>
              Apply
            </button>
          )}
        </footer>
      )}
    </section>
  );
}

export function NormalFormsView(): VNode {
  const { world, catalog, refresh } = useSession();
  const candidates = catalog.components.filter(
    ({ kind, fields }) => kind !== "singleton" && fields.length > 0,
  );
  const [pattern, setPattern] = useState(() => {
    const [widest] = [...candidates].sort((a, b) => b.fields.length - a.fields.length);
    return widest ? quote(widest.name) : "";
  });
  const report = useJob<Finding[]>();
  const analyse = (of: string, fix?: string): void => {
    setPattern(of);
    report.start(async (job) => {
      if (fix) await world.run(fix, { job }).finally(refresh);
      return records<Finding>(world, `EXPLAIN NORMAL FORM ${of}`, { job });
    });
  };
  useEffect(() => void (pattern && analyse(pattern)), []);
  if (candidates.length === 0)
    return (
      <Empty title="Nothing to analyse">
        This view looks for repeated facts in a component's fields.
      </Empty>
    );

  const rows = report.busy ? [] : (report.value ?? []);
  const verdict = rows.find(({ kind }) => kind === "normal form");
  const findings = rows.filter((row) => row !== verdict && row.kind !== "key");
  const input = (
    <input
      class="pattern"
      aria-label="Component or pattern"
      spellcheck={false}
      value={pattern}
      onInput={(event) => setPattern(event.currentTarget.value)}
      onKeyDown={({ key }) => key === "Enter" && analyse(pattern)}
    />
  );
  return (
    <Panel
      title={
        <>
          {input}
          <RunButton job={report} label="Analyse" onRun={() => analyse(pattern)} />
        </>
      }
      tools="a component, a relation or a pattern"
    >
      <div class="report">
        <div class="controls">
          {candidates.slice(0, 24).map(({ name }) => (
            <button
              class="chip"
              aria-pressed={quote(name) === pattern}
              onClick={() => analyse(quote(name))}
            >
              {name}
            </button>
          ))}
        </div>
        <ProblemNote problem={report.problem} />
        {report.busy && <Empty title="Analysing…" />}
        {verdict && <Verdict verdict={verdict} keys={rows.filter(({ kind }) => kind === "key")} />}
        {findings.map((finding) => (
          <FindingCard finding={finding} onApply={(fix) => analyse(pattern, fix)} />
        ))}
        {verdict && findings.length === 0 && (
          <Empty title="Nothing to fix">No repeated fact was found.</Empty>
        )}
      </div>
    </Panel>
  );
}
