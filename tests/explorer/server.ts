// Starts the programs under test, and talks to them without a browser.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, extname } from "node:path";
import { createInterface } from "node:readline";

export function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set; run these tests through ctest`);
  return value;
}

export interface Server {
  url: URL;
  /** Gives its exit status. */
  stop: () => Promise<number | null>;
}

async function start(program: string, args: string[], signal?: "SIGINT"): Promise<Server> {
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(child, "exit") as Promise<[number | null]>;
  process.on("exit", () => child.kill());
  const stop = async (): Promise<number | null> => {
    if (signal) child.kill(signal);
    child.stdin.end();
    return (await exited)[0];
  };
  for await (const line of createInterface(child.stdout)) return { url: new URL(line), stop };
  throw new Error(`${program} printed no address`);
}

export const inSource = (path: string): string => `${setting("ENTABLE_SOURCE")}/${path}`;

/** `entable serve`, by default on world.sql. */
export const serve = (args = [inSource("tests/explorer/world.sql")]): Promise<Server> =>
  start(setting("ENTABLE_COMMAND"), ["serve", ...args], "SIGINT");

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** The playground as a plain web host has it: in a folder, with no special header. */
export async function publish(): Promise<Server> {
  const server = createServer(({ url = "" }, response) => {
    const name = url.endsWith("/") ? "index.html" : basename(url);
    readFile(`${setting("ENTABLE_PLAYGROUND")}/${name}`).then(
      (bytes) => response.setHeader("Content-Type", TYPES[extname(name)] ?? "").end(bytes),
      () => response.writeHead(404).end(),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}/some/folder/`);
  return { url, stop: async () => (server.close().closeAllConnections(), 0) };
}

/** host.cc. */
export const host = (...args: string[]): Promise<Server> => start(setting("ENTABLE_HOST"), args);

export interface Response {
  status?: number;
  headers: NodeJS.Dict<string | string[]>;
  text: string;
}

/** A POST if there is a body. */
export function send(
  url: URL,
  body?: string | Buffer,
  headers: Record<string, string> = {},
): Promise<Response> {
  return new Promise((resolve, reject) => {
    const sent = request(
      url,
      { method: body === undefined ? "GET" : "POST", headers },
      (response) => {
        let text = "";
        response.setEncoding("utf8").on("data", (chunk: string) => (text += chunk));
        response.on("end", () =>
          resolve({ status: response.statusCode, headers: response.headers, text }),
        );
      },
    );
    sent.on("error", reject).end(body);
  });
}

export interface Reply {
  rows: unknown[][];
  total: number;
  kept: number;
  warnings: string[];
  error?: { code: string; message: string };
}

export async function call(
  server: Server,
  route: string,
  sql: string | Buffer = "",
): Promise<Reply> {
  return JSON.parse((await send(new URL(`api/${route}`, server.url), sql)).text) as Reply;
}

export async function scalar(server: Server, sql: string): Promise<unknown> {
  const { rows, error } = await call(server, "read", sql);
  if (error) throw new Error(error.message);
  return rows[0]?.[0];
}

/** Retries a check until it passes. */
export async function eventually(check: () => Promise<void>): Promise<void> {
  for (const deadline = Date.now() + 20_000; ;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 40));
    }
  }
}
