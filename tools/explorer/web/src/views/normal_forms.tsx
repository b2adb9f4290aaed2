// The report of EXPLAIN NORMAL FORM, with its fixes.
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { bytes, counted, entities, sentence } from "../data/format";
import { quote } from "../data/sql";
import { rowsAs } from "../data/world";
import { useJob, useSession } from "../hooks";
import { Empty, Icon, Panel, ProblemNote, RunButton } from "../parts/widgets";
import { undoably } from "../state/files";
import { ask, edit, reporting } from "../state/page";
import { useKept } from "../state/store";

const FORMS: Record<string, string> = {
  "1NF": "Every field holds one value.",
  "2NF": "No field depends on only a part of a key.",
  "3NF": "No field outside the keys depends on anything but a key.",
  BCNF: "No field at all depends on anything but a key.",
  "4NF": "No table holds every combination of two independent lists.",
  "5NF": "The table cannot be split into smaller ones and joined again, except on a key.",
};

const TERMS: Record<string, string> = {
  Key: "Fields whose values tell every row from every other.",
  "a → b": "A dependency: rows that agree on a also agree on b.",
  ...FORMS,
};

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
  "null together": "These fields are empty in the same rows: they are a component in hiding.",
  constant: "Every row has the same value.",
  multivalued: "The two sides vary independently, so every combination is stored.",
};

const statementOf = ({ determinant, dependents }: Finding): string =>
  [determinant, dependents].filter(Boolean).join(" → ");

function Verdict({ verdict, keys }: { verdict: Finding; keys: Finding[] }): VNode {
  const reached = Object.keys(FORMS).indexOf(verdict.determinant ?? "");
  return (
    <div class="verdict">
      <ol>
        {Object.entries(FORMS).map(([form, meaning], i) => (
          <li
            class={i <= reached ? "reached" : form === verdict.violates ? "broken" : ""}
            title={meaning}
          >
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
      <p class="muted">Keys: {keys.map((key) => `(${key.determinant})`).join(", ")}.</p>
      <details class="terms">
        <summary>What the terms mean</summary>
        <dl>
          {Object.entries(TERMS).map(([term, meaning]) => (
            <>
              <dt>{term}</dt>
              <dd>{meaning}</dd>
            </>
          ))}
        </dl>
      </details>
    </div>
  );
}

function FindingCard({ finding }: { finding: Finding }): VNode {
  const { world } = useSession();
  const { kind, violates, wasted_bytes: wasted, fix } = finding;
  const apply = async (sql: string): Promise<void> => {
    const text =
      (kind === "dependency"
        ? "These fields move to a new component, which holds each fact once."
        : "These fields move to a new component, which only the entities that use them get.") +
      " Queries and programs that name them will have to change. You can undo it.";
    if (!(await ask({ title: "Change the schema?", text, sql, answers: ["Apply"] }))) return;
    await undoably(async () => {
      const { changed, warnings } = await world.write(sql);
      return { text: `Ran ${sql}. The new component has ${entities(changed)}.`, warnings };
    });
  };
  return (
    <section class="finding">
      <header>
        <code>{statementOf(finding)}</code>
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
            <button class="primary" onClick={() => reporting(apply(fix))}>
              Apply
            </button>
          )}
        </footer>
      )}
    </section>
  );
}

function Coincidences({ findings }: { findings: Finding[] }): VNode {
  return (
    <details class="coincidences">
      <summary>{counted(findings.length, "likely coincidence")}</summary>
      <p class="muted">
        These hold, but so few rows bear them out that it is probably by chance. They do not count
        toward the form.
      </p>
      <ul>
        {findings.map((finding) => (
          <li>
            <code>{statementOf(finding)}</code> {finding.dependents === null && "is unique"}
          </li>
        ))}
      </ul>
    </details>
  );
}

export function NormalFormsView(): VNode {
  const { world, catalog, revision } = useSession();
  const candidates = catalog.components.filter(
    ({ kind, fields }) => kind !== "singleton" && fields.length > 0,
  );
  const [widest] = [...candidates].sort((a, b) => b.fields.length - a.fields.length);
  const [kept, keep] = useKept<{ typed?: string; analysed?: string }>("forms", {});
  const analysed = kept.analysed ?? (widest ? quote(widest.name) : "");
  const typed = kept.typed ?? analysed;
  const report = useJob<{ rows: Finding[]; warnings: string[] }>();
  const analyse = (pattern: string): void => {
    keep({ analysed: pattern });
    report.start(async (job) => {
      const table = await world.read(`EXPLAIN NORMAL FORM ${pattern}`, { job });
      return { rows: rowsAs<Finding>(table), warnings: table.warnings };
    });
  };
  useEffect(() => void (analysed && analyse(analysed)), [revision, analysed === ""]);
  if (candidates.length === 0)
    return (
      <Empty title="Nothing to analyse">
        This view looks for repeated facts in a component's fields.
      </Empty>
    );

  const { rows = [], warnings } = (!report.busy && report.value) || {};
  const verdict = rows.find(({ kind }) => kind === "normal form");
  const findings = rows.filter(({ kind }) => kind in MEANINGS);
  const coincidences = rows.filter(({ kind }) => kind.startsWith("coinciden"));
  return (
    <Panel
      title={
        <>
          <input
            class="pattern"
            aria-label="Component or pattern"
            spellcheck={false}
            value={typed}
            onInput={(event) => keep({ analysed, typed: event.currentTarget.value })}
            onKeyDown={({ key }) => key === "Enter" && analyse(typed)}
          />
          <RunButton job={report} label="Analyse" onRun={() => analyse(typed)} />
        </>
      }
      tools="a component, a relation or a pattern"
    >
      <div class="report">
        <div class="controls">
          {candidates.slice(0, 24).map(({ name }) => (
            <button
              class="chip"
              aria-pressed={quote(name) === analysed}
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
          <FindingCard finding={finding} />
        ))}
        {verdict && findings.length === 0 && (
          <Empty title="Nothing to fix">No repeated fact was found.</Empty>
        )}
        {coincidences.length > 0 && <Coincidences findings={coincidences} />}
        {warnings?.map((warning) => (
          <p class="muted unlisted">{sentence(warning)}.</p>
        ))}
      </div>
    </Panel>
  );
}
