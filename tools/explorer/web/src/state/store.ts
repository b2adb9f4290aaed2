// Values that outlast the view that shows them.
import { useEffect, useReducer } from "preact/hooks";

/** For how long: the visit, the tab with its reloads, or for good. */
export type Life = "visit" | "tab" | "ever";

// A browser may forbid its storage or find it full. The value then lasts for the visit.
function withStorage<T>(life: Life, use: (storage: Storage) => T): T | undefined {
  try {
    return life === "visit" ? undefined : use(life === "tab" ? sessionStorage : localStorage);
  } catch {
    return undefined;
  }
}

export class Store<T> {
  private readonly listeners = new Set<() => void>();
  private current: T;

  constructor(
    initial: T,
    private readonly life: Life = "visit",
    private readonly key = "",
  ) {
    this.current =
      withStorage(life, (it) => JSON.parse(it.getItem(`entable:${key}`) ?? "null") as T) ?? initial;
  }

  get value(): T {
    return this.current;
  }

  set value(value: T) {
    this.current = value;
    withStorage(this.life, (storage) => {
      storage.removeItem(`entable:${this.key}`);
      storage.setItem(`entable:${this.key}`, JSON.stringify(value ?? null));
    });
    for (const listener of this.listeners) listener();
  }

  /** Gives the way to stop. */
  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const { value } = store;
  useEffect(() => {
    if (store.value !== value) redraw(0);
    return store.listen(() => redraw(0));
  }, [store]);
  return value;
}

const named = new Map<string, Store<unknown>>();

export function storeNamed<T>(key: string, initial: T, life: Life = "tab"): Store<T> {
  if (!named.has(key)) named.set(key, new Store(initial, life, key));
  return named.get(key) as Store<T>;
}

/** Like useState, but kept under a key. */
export function useKept<T>(key: string, initial: T, life?: Life): [T, (value: T) => void] {
  const store = storeNamed(key, initial, life);
  return [useStore(store), (value) => void (store.value = value)];
}
