// What a shared link carries. It is in the fragment, so no server sees it.
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { useSession } from "../hooks";
import { Panel } from "../parts/widgets";
import { isEmpty, mayReplace, startWorld } from "../state/files";
import { draft, edit, reporting, runScript } from "../state/page";

interface Shared {
  script: string;
  query: string;
}

export const linkTo = (shared: Shared): string =>
  `${location.origin}${location.pathname}#link/${new URLSearchParams({ ...shared })}`;

/** An empty world that is the page's own has nothing to lose, so there the link runs at once. */
export function LinkView({ detail, isServed }: { detail: string; isServed: boolean }): VNode {
  const session = useSession();
  const fields = new URLSearchParams(detail);
  const [script, query] = [fields.get("script") ?? "", fields.get("query") ?? ""];
  const run = async (): Promise<void> => {
    if (script.trim() !== "") {
      if (!(await mayReplace(session, "the link"))) return;
      if (!(await startWorld(session, "the link", script))) return;
    }
    draft.value = query || script;
    location.replace("#query");
    if (query) await runScript(session.world, query);
  };
  useEffect(() => void (!isServed && isEmpty(session) && reporting(run())), [detail]);
  const tools = (
    <>
      <button onClick={() => edit([script, query].filter(Boolean).join(";\n"))}>
        Put in the editor
      </button>
      {(session.world.writable || !script) && (
        <button class="primary" onClick={() => reporting(run())}>
          {script ? "Run in a new world" : "Run"}
        </button>
      )}
    </>
  );
  return (
    <Panel title="This link carries SQL, which has not run" tools={tools}>
      <div class="report">
        {script && <h3>Script</h3>}
        {script && <pre>{script}</pre>}
        {query && <h3>Query</h3>}
        {query && <pre>{query}</pre>}
      </div>
    </Panel>
  );
}
