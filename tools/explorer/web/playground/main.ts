// The page with an engine of its own. ../src/main.ts is the other way in.
import { start } from "../src/app";
import { keepAcrossReloads } from "./autosave";
import { workerTransport } from "./transport";

const SCRIPTS = import.meta.glob<string>("../../../../examples/*.sql", {
  query: "?raw",
  import: "default",
  eager: true,
});

const examples = Object.entries(SCRIPTS).map(([path, sql]) => ({
  name: path.slice(path.lastIndexOf("/") + 1, -".sql".length),
  sql,
}));

const { transport, onWrite } = workerTransport();
void start({ transport, examples, prepare: () => keepAcrossReloads(onWrite) });
