// What the page says and asks on top of any view.
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { shortened, whole } from "../data/format";
import { notice, question, reporting, running, stopScript } from "../state/page";
import { useStore } from "../state/store";
import { Icon, ProblemNote, Warnings } from "./widgets";

export function NoticeBar(): VNode | null {
  const shown = useStore(notice);
  if (!shown) return null;
  const { text, warnings, problem, undo } = shown;
  return (
    <div class="notice" role="status" aria-label="Notice">
      <div>
        {text && <div class="note">{text}</div>}
        <Warnings warnings={warnings} />
        <ProblemNote problem={problem} />
      </div>
      {undo && (
        <button
          title="Puts the whole world back as it was, also what has changed since"
          onClick={() => ((notice.value = undefined), reporting(undo()))}
        >
          Undo
        </button>
      )}
      <button class="quiet" aria-label="Dismiss" onClick={() => (notice.value = undefined)}>
        <Icon name="close" />
      </button>
    </div>
  );
}

export function RunningBadge(): VNode | null {
  const script = useStore(running);
  if (!script) return null;
  const { done, ticks = Infinity } = script.progress ?? {};
  return (
    <span class="running">
      {done === undefined ? "Running" : `Ticking: ${whole(done)}`}
      {Number.isSafeInteger(ticks) && ` of ${whole(ticks)}`}
      <button onClick={stopScript}>
        <Icon name="stop" />
        Stop
      </button>
    </span>
  );
}

export function QuestionDialog(): VNode | null {
  const asked = useStore(question);
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), [asked]);
  if (!asked) return null;
  return (
    <dialog key={asked} ref={dialog} aria-label={asked.title} onCancel={() => asked.give()}>
      <h2>{asked.title}</h2>
      <p>{asked.text}</p>
      {asked.sql && <pre>{shortened(asked.sql, 20_000)}</pre>}
      <footer>
        <button onClick={() => asked.give()}>Cancel</button>
        {asked.answers.map((answer, i) => (
          <button class={i === 0 ? "primary" : ""} onClick={() => asked.give(answer)}>
            {answer}
          </button>
        ))}
      </footer>
    </dialog>
  );
}
