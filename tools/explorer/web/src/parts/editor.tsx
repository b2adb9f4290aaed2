// The SQL editor: highlighting, completion from the catalogue, and errors in place.
import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeCompletion,
  moveCompletionSelection,
  startCompletion,
} from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  historyField,
  historyKeymap,
  isolateHistory,
} from "@codemirror/commands";
import { SQLDialect } from "@codemirror/lang-sql";
import { HighlightStyle, bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, placeholder, type KeyBinding } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Problem } from "../data/api";
import { useSession, type Session } from "../hooks";
import { storeNamed } from "../state/store";
import { complete } from "./completion";

const HIGHLIGHT = HighlightStyle.define([
  { tag: [tags.keyword, tags.null, tags.bool], color: "var(--code-keyword)" },
  { tag: tags.typeName, color: "var(--code-type)" },
  { tag: tags.string, color: "var(--code-string)" },
  { tag: tags.number, color: "var(--code-number)" },
  { tag: tags.comment, color: "var(--faint)" },
]);

const THEME = EditorView.theme({
  "&": { height: "100%", maxHeight: "inherit", fontSize: "13px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.65", overflow: "auto" },
  ".cm-content": { padding: "10px 0", caretColor: "var(--text) !important" },
  ".cm-line": { padding: "0 14px" },
  "&.cm-focused .cm-matchingBracket": { background: "var(--line)" },
  ".cm-placeholder": { color: "var(--faint)" },
  ".cm-tooltip": {
    background: "var(--surface) !important",
    border: "1px solid var(--line) !important",
    borderRadius: "8px",
    boxShadow: "var(--shadow)",
    overflow: "hidden",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "4px 10px" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": {
    background: "var(--accent-soft) !important",
    color: "var(--text) !important",
  },
  ".cm-completionDetail": { color: "var(--muted)", fontStyle: "normal", marginLeft: "1.5em" },
  ".cm-completionMatchedText": { color: "var(--accent)", textDecoration: "none" },
  ".cm-lintRange-error": {
    backgroundImage: "none !important",
    backgroundColor: "var(--bad-soft)",
    textDecoration: "underline wavy var(--bad)",
  },
});

/** Tab takes a completion. Enter does only if the arrow keys chose it, and else starts a line. */
function completionKeys(): Extension {
  let chosenIn: unknown;
  const move = (key: string, forward: boolean): KeyBinding => ({
    key,
    run: (view) => moveCompletionSelection(forward)(view) && ((chosenIn = view.state.doc), true),
  });
  return keymap.of([
    move("ArrowDown", true),
    move("ArrowUp", false),
    { key: "Enter", run: (view) => chosenIn === view.state.doc && acceptCompletion(view) },
    { key: "Tab", run: acceptCompletion },
    { key: "Escape", run: closeCompletion },
    { key: "Ctrl-Space", run: startCompletion },
  ]);
}

function language({ info }: Session): Extension {
  // Words that are mostly met as names would mislead in a keyword's colour.
  const names = /^(POSITION|NAME|TYPE|VALUE|LEVEL|SOURCE|TARGET|STATE|TIME|KEY|RANGE)$/;
  return SQLDialect.define({
    keywords: info.keywords
      .filter((word) => !names.test(word))
      .join(" ")
      .toLowerCase(),
    types: "bool int bigint float double text object",
  }).language;
}

function diagnostics(problem: Problem | undefined, length: number): Diagnostic[] {
  if (problem?.from === undefined || problem.to === undefined) return [];
  const to = Math.min(problem.to, length);
  const from = Math.max(0, Math.min(problem.from, to - 1));
  const message = [problem.message, problem.hint].filter(Boolean).join("\n");
  return [{ from, to, severity: "error", message }];
}

/** Chrome would carry the selection's colour over as an inline style, against the policy. */
function typeOverSelection({ inputType, data }: InputEvent, view: EditorView): boolean {
  if (inputType !== "insertText" || data === null || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(data), {
    userEvent: "input.type",
    scrollIntoView: true,
  });
  return true;
}

interface EditorProps {
  /** Editors of one name share what can be undone, also after a reload. */
  name: string;
  label: string;
  text: string;
  problem?: Problem;
  onChange: (text: string) => void;
  onRun?: () => void;
}

export function Editor(props: EditorProps): VNode {
  const session = useSession();
  const latest = useRef({ ...props, session });
  latest.current = { ...props, session };
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>();

  useLayoutEffect(() => {
    const saved = storeNamed<object | undefined>(`editor:${props.name}`, undefined);
    const fields = { history: historyField };
    const extensions = [
      completionKeys(),
      keymap.of([
        {
          any: (at, { key, ctrlKey, metaKey, repeat }) => {
            if (key !== "Enter" || !(ctrlKey || metaKey)) return false;
            closeCompletion(at);
            if (!repeat) latest.current.onRun?.();
            return true;
          },
        },
        ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
        ...historyKeymap,
      ]),
      autocompletion({
        icons: false,
        defaultKeymap: false,
        override: [(at) => complete(at, latest.current.session)],
      }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        const text = docChanged ? state.doc.toString() : latest.current.text;
        if (text !== latest.current.text) latest.current.onChange(text);
      }),
      EditorView.contentAttributes.of({ "aria-label": props.label }),
      EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
      EditorView.lineWrapping,
      placeholder(props.label),
      language(session),
      syntaxHighlighting(HIGHLIGHT),
      history(),
      bracketMatching(),
      closeBrackets(),
      THEME,
    ];
    // In a shadow root CodeMirror needs no inline style sheet, which the security policy forbids.
    const editor = new EditorView({
      parent: host.current?.attachShadow({ mode: "open" }),
      state: saved.value
        ? EditorState.fromJSON(saved.value, { extensions }, fields)
        : EditorState.create({ doc: props.text, extensions }),
    });
    view.current = editor;
    const save = (): void => void (saved.value = editor.state.toJSON(fields) as object);
    addEventListener("pagehide", save);
    return () => {
      removeEventListener("pagehide", save);
      save();
      editor.destroy();
    };
  }, []);

  useLayoutEffect(() => {
    const doc = view.current?.state.doc;
    if (!doc || doc.toString() === props.text) return;
    view.current?.dispatch({
      changes: { from: 0, to: doc.length, insert: props.text },
      annotations: isolateHistory.of("full"),
    });
  }, [props.text]);

  useLayoutEffect(() => {
    const state = view.current?.state;
    if (state)
      view.current?.dispatch(setDiagnostics(state, diagnostics(props.problem, state.doc.length)));
  }, [props.problem]);

  return <div class="editor" ref={host} />;
}
