// Keeps each tab's world in the browser, so that a reload does not lose it. Until a write is
// kept, the browser asks before it leaves.
import { createStore, delMany, get, keys, set } from "idb-keyval";
import { call, problemOf } from "../src/data/api";
import { notice } from "../src/state/page";
import { Store } from "../src/state/store";

const MOST_WORLDS = 8;
const LEAST_WAIT = 300;
const MOST_WAIT = 10_000;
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
  let [writes, kept, notBefore] = [0, 0, 0];
  let isSaving = false;
  const save = async (): Promise<void> => {
    while (kept < writes) {
      await new Promise((resolve) => setTimeout(resolve, notBefore - performance.now()));
      const [start, covered] = [performance.now(), writes];
      await set(key, await call<Blob>("save"), worlds);
      saved.value = key;
      kept = covered;
      notBefore =
        start + Math.max(LEAST_WAIT, Math.min(MOST_WAIT, SHARE * (performance.now() - start)));
    }
  };
  onWrite(() => {
    ++writes;
    if (isSaving) return;
    isSaving = true;
    save()
      .catch(warn("keep the world"))
      .finally(() => (isSaving = false));
  });
  addEventListener("beforeunload", (event) => void (kept < writes && event.preventDefault()));
  keys<number>(worlds)
    .then((all) => delMany(all.filter((it) => it !== saved.value).slice(0, -MOST_WORLDS), worlds))
    .catch(() => undefined);
}
