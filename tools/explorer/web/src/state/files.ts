// Opening files, making them, and replacing the world. The engine is given bytes, never a path.
import { call, Failure, type Table } from "../data/api";
import { counted } from "../data/format";
import { quote } from "../data/sql";
import type { Session } from "../hooks";
import { ask, draft, edit, noteNewWorld, notice, refresh, running, runScript } from "./page";
import { Store, storeNamed } from "./store";

const MOST_BYTES = 256 << 20;
const LONGEST_EDITED = 1 << 20;

/** The script that built the world, if this tab ran it. */
export const origin = new Store("", "tab", "origin");
/** The writes that the workbench makes again after starting again, by field. */
export const settings = new Store<Record<string, string>>({});

function refuse(message: string, hint?: string): never {
  throw new Failure({ code: "not_allowed", message, hint });
}

export async function restore(name: "start" | "undo"): Promise<string[]> {
  const { warnings } = await call<{ warnings: string[] }>("restore", { name });
  return warnings;
}

/** Does the work, says what it gives, and offers to take it back. */
export async function undoably(
  work: () => Promise<{ text: string; warnings: string[] }>,
  afterUndo?: () => Promise<unknown>,
): Promise<void> {
  await call("mark", { name: "undo" });
  const undo = async (): Promise<void> => {
    const warnings = await restore("undo");
    await afterUndo?.();
    noteNewWorld();
    refresh();
    notice.value = { text: "The whole world is back as it was before.", warnings };
  };
  try {
    notice.value = { ...(await work()), undo };
  } finally {
    refresh();
  }
}

export const isEmpty = ({ catalog }: Session): boolean =>
  catalog.components.length + catalog.archetypes.length + catalog.systems.length === 0;

function requireWritable({ world }: Session): void {
  if (!world.writable) refuse("this explorer is read-only", "open the file in the playground");
  if (running.value) refuse("a script is still running", "stop it first");
}

const REPLACES = "It takes the place of the present world, with its entities and systems.";

async function replaceWorld(title: string, fill: () => Promise<string[]>): Promise<void> {
  const markStart = (): Promise<object> => call("mark", { name: "start" });
  await undoably(async () => {
    const warnings = await fill();
    await markStart();
    settings.value = {};
    for (const key of ["mapping", "watch", "share"]) storeNamed(key, {}).value = {};
    noteNewWorld();
    return { text: `Opened ${title}.`, warnings };
  }, markStart);
}

/** Says whether the script ran to its end. If not, the Query view shows why. */
export async function startWorld(session: Session, title: string, sql: string): Promise<boolean> {
  requireWritable(session);
  let ran = false;
  await replaceWorld(title, async () => {
    await call("load", { empty: true });
    origin.value = sql.length <= LONGEST_EDITED ? sql : "";
    const outcome = await runScript(session.world, sql);
    ran = outcome !== undefined && !outcome.problem;
    return outcome?.run?.warnings ?? [];
  });
  if (!ran) {
    notice.value = { ...notice.value, text: `${title} did not run to its end.` };
    edit(sql.length <= LONGEST_EDITED ? sql : (draft.value ?? ""));
  }
  return ran;
}

export async function mayReplace(session: Session, title: string): Promise<boolean> {
  requireWritable(session);
  if (isEmpty(session)) return true;
  return (await ask({ title: `Open ${title}?`, text: REPLACES, answers: ["Open"] })) !== undefined;
}

async function openScript(session: Session, name: string, bytes: Uint8Array): Promise<void> {
  let sql: string;
  try {
    sql = new TextDecoder("utf-8", { fatal: true }).decode(bytes).replaceAll("\r\n", "\n");
  } catch {
    refuse(`${name} is not UTF-8`, "save it again in that encoding");
  }
  const [run, read] = ["Run in a new world", "Put in the editor"];
  const answer = session.world.writable
    ? await ask({
        title: `Open ${name}?`,
        text: isEmpty(session) ? "It is a script." : `A new world is empty. ${REPLACES}`,
        sql,
        answers: [run, read],
      })
    : read;
  if (answer === read) edit(sql);
  if (answer === run) await startWorld(session, name, sql);
}

async function openTable(session: Session, name: string, bytes: Uint8Array): Promise<void> {
  requireWritable(session);
  const stem = name.replace(/\..*/, "").replace(/[^\p{L}\p{N}]+/gu, "_") || "data";
  const taken = (await session.world.read("SELECT lower(name) FROM sys.schema")).rows.flat();
  let component = stem;
  for (let n = 2; taken.includes(component.toLowerCase()); ++n) component = `${stem}_${n}`;
  await undoably(async () => {
    const { changed, warnings } = await call<Table>("import", { name, component }, bytes);
    const sql = `SELECT * FROM ${quote(component)}`;
    edit(sql);
    await runScript(session.world, sql);
    return { text: `Made the component ${component}, of ${counted(changed, "row")}.`, warnings };
  });
}

export async function openFile(session: Session, file: File): Promise<void> {
  if (file.size > MOST_BYTES) refuse(`${file.name} is longer than 256 MiB`, "open it in the shell");
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (/\.sql$/i.test(file.name)) return openScript(session, file.name, bytes);
  if (!/\.entable$/i.test(file.name)) return openTable(session, file.name, bytes);
  if (!(await mayReplace(session, file.name))) return;
  await replaceWorld(file.name, async () => {
    const { warnings } = await call<{ warnings: string[] }>("load", {}, bytes);
    origin.value = "";
    return warnings;
  });
}

export async function download(name: string, route: string, fields: object = {}): Promise<void> {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await call<Blob>(route, fields));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
