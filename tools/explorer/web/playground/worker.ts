// Runs the engine. tools/playground/worker.cc is the other half.
import type { Reply, Request } from "./messages";

interface Engine {
  HEAPU8: Uint8Array;
  _malloc(size: number): number;
  _free(address: number): void;
  _add_field(name: number, value: number, size: number): void;
  _serve(name: number, body: number, size: number): number;
  _reply_start(): number;
  _reply_size(): number;
}

let lifeline: string | undefined;

function isCancelled(): boolean {
  if (!lifeline) return false;
  try {
    const request = new XMLHttpRequest();
    request.open("GET", lifeline, false);
    request.send();
    return request.status !== 200;
  } catch {
    return true;
  }
}

async function load(): Promise<Engine> {
  const address = new URL("engine.js", location.href).href;
  const module = (await import(/* @vite-ignore */ address)) as {
    default: (settings: object) => Promise<Engine>;
  };
  return module.default({ isCancelled });
}

function serve(engine: Engine, { name, fields, body }: Request): Reply {
  const lent: number[] = [];
  // A zero follows the bytes.
  const lend = (given: string | Uint8Array): [address: number, size: number] => {
    const bytes = typeof given === "string" ? new TextEncoder().encode(given) : given;
    const address = engine._malloc(bytes.length + 1);
    if (address === 0) throw new Error("out of memory");
    lent.push(address);
    engine.HEAPU8.set(bytes, address);
    engine.HEAPU8[address + bytes.length] = 0;
    return [address, bytes.length];
  };
  try {
    const [call, content] = [lend(name)[0], lend(body)];
    for (const [key, value] of Object.entries(fields))
      engine._add_field(lend(key)[0], ...lend(value));
    const isFile = engine._serve(call, ...content);
    const start = engine._reply_start();
    const bytes = engine.HEAPU8.slice(start, start + engine._reply_size());
    return isFile ? { file: bytes } : { json: new TextDecoder().decode(bytes) };
  } finally {
    for (const address of lent) engine._free(address);
  }
}

const loading = load();

onmessage = async ({ data: request }: MessageEvent<Request>) => {
  try {
    const engine = await loading;
    lifeline = request.lifeline;
    postMessage(serve(engine, request));
  } catch (error) {
    postMessage({ fault: String(error) } satisfies Reply);
  }
};
