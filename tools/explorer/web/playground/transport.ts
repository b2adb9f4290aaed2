// The way to the engine in the worker.
//
// A worker that is running a query takes no message, and sharing memory with it needs headers that a
// plain web host does not send. So each job has a blob's address, which the worker fetches now and
// then. Revoking that cancels the statement, and leaves the world as it was.
import { Failure, type Transport } from "../src/data/api";
import type { Reply, Request } from "./messages";

const WRITES = ["load", "import", "restore"];

interface Pending extends Request {
  settle: (reply: Reply) => void;
}

export function workerTransport(): {
  transport: Transport;
  onWrite: (listener: () => void) => void;
} {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  const pending: Pending[] = [];
  let fault: string | undefined;
  let tell = (): void => undefined;
  worker.onmessage = ({ data }: MessageEvent<Reply>) => pending.shift()?.settle(data);
  worker.onerror = () => {
    fault = "its worker did not load";
    for (const { settle } of pending.splice(0)) settle({ fault });
  };

  const send: Transport["send"] = async (name, fields, body) => {
    const lifeline = fields.job && URL.createObjectURL(new Blob(["."]));
    const request: Request = { name, fields, body, lifeline };
    const reply = await new Promise<Reply>((settle) => {
      if (fault) return settle({ fault });
      pending.push({ ...request, settle });
      worker.postMessage(request);
    });
    if (lifeline) URL.revokeObjectURL(lifeline);
    if ("fault" in reply) {
      const message = `the engine has stopped: ${reply.fault}`;
      throw new Failure({ code: "internal", message, hint: "reload the page" });
    }
    if ("file" in reply) return new Blob([reply.file]);
    const members = JSON.parse(reply.json) as { wrote?: boolean };
    if (WRITES.includes(name) || members.wrote) tell();
    return members;
  };
  const cancel = (job: string): void => {
    for (const { fields, lifeline } of pending) {
      if (lifeline && fields.job === job) URL.revokeObjectURL(lifeline);
    }
  };
  return { transport: { send, cancel }, onWrite: (listener) => (tell = listener) };
}
