// Opening a file, keeping the world, and handing it to others as a link.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { call } from "../data/api";
import { whole } from "../data/format";
import { useSession } from "../hooks";
import { Editor } from "../parts/editor";
import { Panel } from "../parts/widgets";
import { download, openFile, origin } from "../state/files";
import { reporting } from "../state/page";
import { useKept, useStore } from "../state/store";
import { linkTo } from "./link";
import { useDraft } from "./query";

/** Chat programs and some browsers cut longer addresses. */
const LONG_LINK = 8000;
const LONGEST_LINK = 1_000_000;

function Share({ isServed }: { isServed: boolean }): VNode {
  const built = useStore(origin);
  const [draft] = useDraft();
  const [kept, keep] = useKept<{ script?: string; query?: string }>("share", {});
  const [copied, setCopied] = useState("");
  const { script = built, query = draft } = kept;
  const link = linkTo({ script, query });
  const dump = async (): Promise<void> =>
    keep({ ...kept, script: await (await call<Blob>("dump")).text() });
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(link);
    setCopied(link);
  };
  return (
    <Panel
      class="share"
      title="Share"
      tools={<button onClick={() => reporting(dump())}>Use this world's SQL</button>}
    >
      <p class="note">
        A link carries a script and a query. Whoever opens it sees both, and can build a world of
        their own from them.
        {isServed &&
          " This link opens only on this computer and holds the explorer's token. To hand it out, put what follows the # after the address of a playground."}
      </p>
      <h3>Script</h3>
      <Editor
        name="share-script"
        label="Script to share"
        text={script}
        onChange={(script) => keep({ ...kept, script })}
      />
      <h3>Query</h3>
      <Editor
        name="share-query"
        label="Query to share"
        text={query}
        onChange={(query) => keep({ ...kept, query })}
      />
      {link.length > LONG_LINK && (
        <div class="note warn">
          The link has {whole(link.length)} characters,{" "}
          {link.length > LONGEST_LINK ? "which is too many" : "and some programs will cut it"}. Hand
          out a file instead.
        </div>
      )}
      {link.length <= LONGEST_LINK && (
        <div class="controls">
          <input class="pattern" aria-label="Link" readOnly value={link} />
          {isSecureContext && (
            <button onClick={() => reporting(copy())}>{copied === link ? "Copied" : "Copy"}</button>
          )}
        </div>
      )}
    </Panel>
  );
}

export function FilesView({ isServed }: { isServed: boolean }): VNode {
  const session = useSession();
  const open = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    const [file] = input.files ?? [];
    if (file) reporting(openFile(session, file).finally(() => (input.value = "")));
  };
  return (
    <>
      <Panel class="open" title="Open">
        <label class="drop">
          <strong>Choose a file, or drop one on any view</strong>
          <input type="file" aria-label="File to open" onChange={open} />
          <dl>
            <dt>.entable</dt>
            <dd>A saved world, or a recording to scrub through</dd>
            <dt>.sql</dt>
            <dd>A script</dd>
            <dt>.csv, .json</dt>
            <dd>A table, which becomes a component</dd>
          </dl>
        </label>
      </Panel>
      <Panel class="keep" title="Download">
        <div class="controls">
          <button class="primary" onClick={() => reporting(download("world.entable", "save"))}>
            The world
          </button>
          <button onClick={() => reporting(download("world.sql", "dump"))}>Its SQL</button>
        </div>
        <p class="note">
          The world has everything but its history. Its SQL is for reading and editing, and starts
          at tick 0. A result is downloaded from the Query view.
        </p>
      </Panel>
      <Share isServed={isServed} />
    </>
  );
}
