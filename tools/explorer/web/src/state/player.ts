// Plays the world for the World view. A frame is read from a copy, which stays while it is shown. So
// the inspector and the workbench see the very moment of the picture, though the world goes on.
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { cancel, newName, problemOf, type Problem } from "../data/api";
import { loadPicture, type Mapping, type Picture } from "../data/frames";
import { ScratchWorld, type Ticks, type World } from "../data/world";
import { useSession } from "../hooks";
import { restore, settings } from "./files";
import { refresh, revision, running, subject } from "./page";
import { Store, useKept, useStore } from "./store";

export const SPEEDS = [1, 5, 20];
export const HISTORY = 200;
const FRAME_TIME = 30;

export interface Frame extends Picture, Ticks {
  keepsHistory: boolean;
  /** When it was copied, by performance.now(). */
  time: number;
}

export interface Player {
  frame?: Frame;
  /** The copy that it was read from. */
  copy: World;
  /** The explored world's tick. */
  latest: number;
  problem?: Problem;
  playing: boolean;
  speed: number;
  /** Goes up at each new start. */
  starts: number;
  setPlaying: (playing: boolean) => void;
  setSpeed: (speed: number) => void;
  step: () => void;
  seek: (tick: number) => void;
  /** Runs it in the explored world, and shows the present. */
  write: (sql: string, onDone?: () => void) => void;
  keepHistory: () => void;
  startAgain: () => void;
}

/** Where the view was left. Without a tick, at the present. It holds until the page writes. */
export const position = new Store<
  { tick?: number; playing: boolean; revision: number } | undefined
>(undefined);

/** A run that is all in the history is shown from its beginning, unless the view has been seen. */
async function openFirst(copy: ScratchWorld, writable: boolean): Promise<Ticks> {
  const left = position.value;
  const ticks = await copy.openCopy(left?.revision === revision.value ? left.tick : undefined);
  const isWholeRun = writable && !left && revision.value === 0 && ticks.earliest <= 1;
  return isWholeRun ? copy.openCopy(ticks.earliest) : ticks;
}

/** A step replays the history, then runs a TICK if it may, and else catches up with the host. */
export function usePlayer(mapping: Mapping): Player {
  const session = useSession();
  const { world, catalog } = session;
  const copy = useMemo(() => new ScratchWorld(), []);
  const [{ frame, problem }, setShown] = useState<Pick<Player, "frame" | "problem">>({});
  const [playing, setPlaying] = useState(position.value?.playing ?? !world.writable);
  const [speed, setSpeed] = useKept("speed", 1);
  const [starts, setStarts] = useState(0);
  const isWatching = useStore(running) !== undefined;
  const work = useRef({ last: 0, queue: Promise.resolve(), job: newName(), mapping });
  const copied = useRef<Ticks & { time: number }>();
  work.current.mapping = mapping;

  // One at a time. A request that another has overtaken is dropped, apart from its change.
  const show = (open?: () => Promise<Ticks>, change?: () => Promise<unknown>): void => {
    const request = ++work.current.last;
    work.current.queue = work.current.queue.then(async () => {
      try {
        await change?.();
        if (open && (request === work.current.last || change || !copied.current)) {
          const time = performance.now();
          copied.current = { ...(await open()), time };
        }
        if (request !== work.current.last || !copied.current) return;
        const [picture, history] = await Promise.all([
          loadPicture(copy, work.current.mapping),
          world.read("SELECT value FROM sys.settings WHERE name = 'history'"),
        ]);
        const keepsHistory = history.rows[0]?.[0] !== "0";
        subject.value = { world: copy, tick: copied.current.tick };
        setShown({ frame: { ...picture, ...copied.current, keepsHistory } });
      } catch (error) {
        setShown(({ frame }) => ({ frame, problem: problemOf(error) }));
        setPlaying(false);
      }
    });
  };
  const goTo = (tick?: number, change?: () => Promise<unknown>): void =>
    show(() => copy.openCopy(tick), change);
  const write = (sql: string, onDone?: () => void): void =>
    goTo(undefined, () => world.write(sql, { job: work.current.job }).then(onDone));

  const latest = frame && frame.time > catalog.time ? frame.latest : catalog.tick;
  const step = (): void => {
    if (!frame || isWatching) goTo();
    else if (frame.tick < (playing ? frame.latest : latest)) goTo(frame.tick + speed);
    else if (world.writable) write(`TICK ${speed}`);
    else goTo(playing ? undefined : frame.tick + speed);
  };

  useEffect(() => {
    show(() => openFirst(copy, world.writable));
    return () => {
      cancel(work.current.job);
      ++work.current.last;
      subject.value = undefined;
      void work.current.queue.then(() => {
        if (subject.value?.world === copy) subject.value = undefined;
        return copy.close();
      });
    };
  }, []);
  useEffect(() => void (frame && show()), [JSON.stringify(mapping)]);
  useEffect(() => void (frame && goTo()), [session.revision]);
  useEffect(() => {
    if (!frame) return;
    const tick = frame.tick < frame.latest ? frame.tick : undefined;
    position.value = { tick, playing: playing && !world.writable, revision: session.revision };
    if (!playing && !isWatching) return;
    const request = requestAnimationFrame(() => (timer = window.setTimeout(step, FRAME_TIME)));
    let timer = 0;
    return () => (cancelAnimationFrame(request), clearTimeout(timer));
  }, [playing, isWatching, frame]);

  return {
    frame,
    copy,
    latest,
    problem,
    playing,
    speed,
    starts,
    setPlaying: (next) => {
      setPlaying(next);
      // A tick that takes long is stopped too.
      if (!next) cancelSlowly(work.current);
    },
    setSpeed,
    step,
    seek: (tick) => (setPlaying(false), goTo(tick)),
    write,
    keepHistory: () => write(`SET history = ${HISTORY}`),
    startAgain: () =>
      goTo(undefined, async () => {
        await restore("start");
        for (const sql of Object.values(settings.value)) await world.write(sql);
        setStarts((count) => count + 1);
        refresh();
      }),
  };
}

const PATIENCE = 1000;

function cancelSlowly(work: { job: string }): void {
  const { job } = work;
  work.job = newName();
  setTimeout(() => cancel(job), PATIENCE);
}
