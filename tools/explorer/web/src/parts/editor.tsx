// The SQL editor: highlighting, completion from the catalogue, and errors in place.
import {
  autocompletion,
  acceptCompletion,
  closeCompletion,
  closeBrackets,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { SQLDialect } from "@codemirror/lang-sql";
import { HighlightStyle, bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics, type Diagnostic } from "@codemirror/lint";
import type { Extension } from "@codemirror/state";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Problem } from "../data/api";
import { quote, unquote } from "../data/sql";
import { useSession, type Session } from "../hooks";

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

function named(label: string, detail: string, boost: number): Completion {
  return { label, detail, boost, apply: quote(label) };
}

function complete(context: CompletionContext, { catalog, info }: Session): CompletionResult | null {
  const word = context.matchBefore(/\w*/);
  const qualified = context.matchBefore(/([A-Za-z_]\w*|"[^"]+")\.\w*/);
  if (!word || (word.text === "" && !qualified && !context.explicit)) return null;
  const qualifier = unquote(qualified?.text.replace(/\.\w*$/, "") ?? "").toLowerCase();
  const owners = catalog.components.filter(({ name }) => name.toLowerCase() === qualifier);
  const fields = (owners.length > 0 ? owners : catalog.components).flatMap((component) =>
    component.fields.map(({ name, type }) => named(name, `${component.name} · ${type}`, 2)),
  );
  const everything = (): Completion[] => [
    ...fields,
    ...catalog.components.map(({ name, kind }) => named(name, kind, 3)),
    ...catalog.functions.map((label) => ({ label, detail: "function" })),
    ...info.keywords.map((label) => ({ label, boost: 1 })),
  ];
  return { from: word.from, options: owners.length > 0 ? fields : everything(), validFor: /^\w*$/ };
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
    // In a shadow root CodeMirror needs no inline style sheet, which the security policy forbids.
    const editor = new EditorView({
      parent: host.current?.attachShadow({ mode: "open" }),
      doc: props.text,
      extensions: [
        keymap.of([
          { key: "Mod-Enter", run: (at) => (closeCompletion(at), latest.current.onRun?.(), true) },
          { key: "Tab", run: acceptCompletion },
          ...defaultKeymap,
          ...historyKeymap,
        ]),
        autocompletion({ icons: false, override: [(at) => complete(at, latest.current.session)] }),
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
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, []);

  useLayoutEffect(() => {
    const doc = view.current?.state.doc;
    if (!doc || doc.toString() === props.text) return;
    view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: props.text } });
  }, [props.text]);

  useLayoutEffect(() => {
    const state = view.current?.state;
    if (state)
      view.current?.dispatch(setDiagnostics(state, diagnostics(props.problem, state.doc.length)));
  }, [props.problem]);

  return <div class="editor" ref={host} />;
}
