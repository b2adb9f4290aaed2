// Keeps each tab's world in the browser, so that a reload does not lose it.
import { createStore, delMany, get, keys, set } from "idb-keyval";
import { call, problemOf } from "../src/data/api";
import { notice } from "../src/state/page";
import { Store } from "../src/state/store";

const MOST_WORLDS = 8;
const LEAST_WAIT = 300;
/** Saving takes at most one part in this many of a world that plays. */
const SHARE = 20;

/** Keys order by age. */
const saved = new Store<number | undefined>(undefined, "tab", `world:${location.pathname}`);

export async function keepAcrossReloads(onWrite: (listener: () => void) => void): Promise<void> {
  const warn = (doing: string) => (error: unknown) => {
    notice.value = { warnings: [`the browser could not ${doing}: ${problemOf(error).message}`] };
  };
  const worlds = createStore(`entable ${location.pathname}`, "worlds");
  const bringBack = async (): Promise<void> => {
    const file = saved.value === undefined ? undefined : await get<Blob>(saved.value, worlds);
    if (!file) return;
    await call("load", {}, new Uint8Array(await file.arrayBuffer()));
    await call("mark", { name: "start" });
  };
  await bringBack().catch(warn("bring the world back"));

  // A copied tab starts with its original's key, so each visit writes under a new one.
  const key = Date.now() + Math.random();
  let wait = LEAST_WAIT;
  let timer: number | undefined;
  const save = async (): Promise<void> => {
    const start = performance.now();
    timer = undefined;
    await set(key, await call<Blob>("save"), worlds);
    saved.value = key;
    wait = Math.max(LEAST_WAIT, Math.min(30_000, SHARE * (performance.now() - start)));
    const others = (await keys<number>(worlds)).filter((other) => other !== key);
    await delMany(others.slice(0, 1 - MOST_WORLDS), worlds);
  };
  onWrite(() => {
    timer ??= window.setTimeout(() => void save().catch(warn("keep the world")), wait);
  });
}
