// Small pieces that several views share.
import type { ComponentChildren, VNode } from "preact";
import type { Cell, Problem } from "../data/api";
import { cellText, sentence, shortened } from "../data/format";
import { inspected } from "../state/page";

const ICONS = {
  query: "M4 7l5 5-5 5M12 18h8",
  archetypes: "M3 9.5h6v5H3zM15 4h6v5h-6zM15 15h6v5h-6zM9 12c4 0 2-5.5 6-5.5M9 12c4 0 2 5.5 6 5.5",
  layouts: "M3 5h7v5H3zM3 14h7v5H3zM14 5h7v14h-7zM14 10h7M14 14.5h7",
  world: "M12 3a9 9 0 100 18 9 9 0 000-18zM8.5 10h.1M14.5 8.5h.1M11 15.5h.1M16 14h.1",
  systems: "M4 6h10M4 12h16M4 18h6",
  forms: "M12 4l9 4.5-9 4.5-9-4.5zM3 12.5l9 4.5 9-4.5M3 16.5l9 4.5 9-4.5",
  course: "M12 7c-2-2-5-2-9-2v13c4 0 7 0 9 2 2-2 5-2 9-2V5c-4 0-7 0-9 2zM12 7v13",
  examples: "M4 4h7v7H4zM13 4h7v7h-7zM4 13h7v7H4zM13 13h7v7h-7z",
  files: "M3 6h6l2 2h10v11H3z",
  again: "M5 5v5h5M5.5 10A7 7 0 1 1 5 14",
  play: "M7 5l12 7-12 7z",
  pause: "M8 5v14M16 5v14",
  step: "M6 6l9 6-9 6zM19 6v12",
  stop: "M6 6h12v12H6z",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 12.5l5 5 9-11",
  plus: "M12 6v12M6 12h12",
  minus: "M6 12h12",
};

export type IconName = keyof typeof ICONS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

interface PanelProps {
  title: ComponentChildren;
  tools?: ComponentChildren;
  class?: string;
  children: ComponentChildren;
}

export function Panel({ title, tools, class: name = "", children }: PanelProps): VNode {
  return (
    <section class={`panel ${name}`}>
      <header>
        <div class="panel-title">{title}</div>
        <div class="tools">{tools}</div>
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

export function ProblemNote({ problem }: { problem?: Problem }): VNode | null {
  if (!problem) return null;
  return (
    <div class="note bad" role="alert">
      <strong>{sentence(problem.message)}</strong>
      {problem.hint && <span>{sentence(problem.hint)}</span>}
    </div>
  );
}

export function Warnings({ warnings = [] }: { warnings?: string[] }): VNode {
  return (
    <>
      {warnings.map((warning) => (
        <div class="note warn">{sentence(warning)}</div>
      ))}
    </>
  );
}

interface ChoiceProps<T> {
  label: string;
  options: readonly T[];
  value: T;
  onChange: (value: T) => void;
}

export function Tabs<T extends string>({ label, options, value, onChange }: ChoiceProps<T>): VNode {
  return (
    <div class="tabs" role="tablist" aria-label={label}>
      {options.map((option) => (
        <button role="tab" aria-selected={option === value} onClick={() => onChange(option)}>
          {option}
        </button>
      ))}
    </div>
  );
}

/** `value` is an index into the options. */
export function Select(props: Omit<ChoiceProps<number>, "options"> & { options: string[] }): VNode {
  const { label, options, value, onChange } = props;
  return (
    <label class="select">
      <span>{label}</span>
      <select
        aria-label={label}
        value={value}
        onChange={(event) => onChange(event.currentTarget.selectedIndex)}
      >
        {options.map((option, i) => (
          <option value={i}>{shortened(option, 40)}</option>
        ))}
      </select>
    </label>
  );
}

interface RunProps {
  job: { busy: boolean; stop: () => void };
  label: string;
  onRun: () => void;
}

export function RunButton({ job, label, onRun }: RunProps): VNode {
  // The second click of a double click would run it again, or cancel it.
  const onClick = ({ detail }: MouseEvent): void => {
    if (detail <= 1) (job.busy ? job.stop : onRun)();
  };
  return (
    <button class="primary" aria-busy={job.busy} onClick={onClick}>
      <Icon name={job.busy ? "stop" : "play"} />
      {job.busy ? "Cancel" : label}
    </button>
  );
}

export function Meter({ share }: { share: number }): VNode {
  return (
    <span class="meter">
      <span style={{ width: `${100 * (share || 0)}%` }} />
    </span>
  );
}

export function CellValue({ cell, type }: { cell?: Cell; type?: string }): VNode {
  const text = cellText(cell);
  if (cell === null) return <span class="null">NULL</span>;
  if (type !== "ENTITY")
    return <span title={text.length > 24 ? text : undefined}>{shortened(text, 300)}</span>;
  return (
    <button class="entity" onClick={() => (inspected.value = text)}>
      {text}
    </button>
  );
}
