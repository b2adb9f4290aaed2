// What the editor offers to complete, from the catalogue.
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { quote, unquote } from "../data/sql";
import type { Session } from "../hooks";

/** It replaces the whole word, though only the part before the cursor chooses it. */
function option(label: string, text: string, detail?: string, boost = 0): Completion {
  return {
    label,
    detail,
    boost,
    apply(view, _, from, to) {
      const rest = /^\w*/.exec(view.state.sliceDoc(to, view.state.doc.lineAt(to).to))?.[0] ?? "";
      view.dispatch({
        changes: { from, to: to + rest.length, insert: text },
        selection: { anchor: from + text.length },
        userEvent: "input.complete",
      });
    },
  };
}

function optionsAfter(qualifier: string, { catalog, info }: Session): Completion[] {
  if (qualifier === "sys") return info.catalogue.map((name) => option(name, name, "table"));
  const owners = catalog.components.filter(({ name }) => name.toLowerCase() === qualifier);
  const fields = (owners.length > 0 ? owners : catalog.components)
    .flatMap((component) => component.fields)
    .map(({ component, name, type }) => option(name, quote(name), `${component} · ${type}`, 2));
  if (owners.length > 0) return fields;
  return [
    ...fields,
    ...catalog.components.map(({ name, kind }) => option(name, quote(name), kind, 3)),
    ...catalog.functions.map((name) => option(name, name, "function")),
    ...info.keywords.map((word) => option(word, word, undefined, 1)),
  ];
}

export function complete(context: CompletionContext, session: Session): CompletionResult | null {
  const word = context.matchBefore(/\w*/);
  const qualified = context.matchBefore(/([A-Za-z_]\w*|"[^"]+")\.\w*/);
  if (!word || (word.text === "" && !qualified && !context.explicit)) return null;
  const qualifier = unquote(qualified?.text.replace(/\.\w*$/, "") ?? "").toLowerCase();
  return { from: word.from, options: optionsAfter(qualifier, session), validFor: /^\w*$/ };
}
