// Loading, polling and measuring, for any view.
import { createContext, type RefObject } from "preact";
import { useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { cancel, newName, problemOf, type Info, type Problem } from "./data/api";
import type { Catalog } from "./data/catalog";
import type { World } from "./data/world";

export interface Session {
  info: Info;
  world: World;
  catalog: Catalog;
  /** Goes up whenever this page may have changed the world. */
  revision: number;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("no session");
  return session;
}

export interface Loaded<T> {
  value?: T;
  problem?: Problem;
}

interface Timing {
  /** Milliseconds that the inputs must stay the same before loading starts. */
  delay?: number;
  /** Milliseconds between loads. Slow loads wait longer, and none runs in a hidden tab. */
  every?: number;
}

/** Loads whenever the inputs change. The last value stays until the next one has come. */
export function useLoad<T>(
  load: (isWanted: () => boolean) => Promise<T>,
  inputs: unknown[],
  timing: Timing = {},
): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  const { delay = 0, every } = timing;
  useEffect(() => {
    let wanted = true;
    const run = async (): Promise<void> => {
      const start = performance.now();
      try {
        const value = await load(() => wanted);
        if (wanted) setLoaded({ value });
      } catch (error) {
        if (wanted) setLoaded(({ value }) => ({ value, problem: problemOf(error) }));
      }
      if (wanted && every) wait(Math.max(every, 2 * (performance.now() - start)));
    };
    const wait = (time: number): void => {
      timer = window.setTimeout(() => (document.hidden ? wait(time) : void run()), time);
    };
    let timer = window.setTimeout(() => void run(), delay);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [...inputs, every]);
  return loaded;
}

export interface Job<T> extends Loaded<T> {
  busy: boolean;
  /** Cancels the work before it. */
  start: (work: (job: string) => Promise<T>) => void;
  stop: () => void;
}

/** Work that the user starts and may cancel. Leaving the view cancels it too. */
export function useJob<T>(): Job<T> {
  const [state, setState] = useState<Loaded<T> & { busy: boolean }>({ busy: false });
  const current = useRef<string>();
  const stop = (): void => {
    if (current.current) cancel(current.current);
  };
  const start = (work: (job: string) => Promise<T>): void => {
    stop();
    const job = (current.current = newName());
    const finish = (loaded: Loaded<T>): void => {
      if (current.current !== job) return;
      current.current = undefined;
      setState({ ...loaded, busy: false });
    };
    setState(({ value }) => ({ value, busy: true }));
    work(job).then(
      (value) => finish({ value }),
      (error: unknown) => finish({ problem: problemOf(error) }),
    );
  };
  useEffect(() => stop, []);
  return { ...state, start, stop };
}

export function useSize<E extends HTMLElement>(): [RefObject<E>, number, number] {
  const ref = useRef<E>(null);
  const [[width, height], setSize] = useState<[number, number]>([0, 0]);
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const observer = new ResizeObserver(() => setSize([element.clientWidth, element.clientHeight]));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, width, height];
}
