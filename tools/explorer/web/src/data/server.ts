// The way to an engine inside a program, over HTTP.
import { Failure, type Transport } from "./api";

export const SERVER: Transport = {
  async send(name, fields, body) {
    try {
      const response = await fetch(`api/${name}?${new URLSearchParams(fields)}`, {
        method: "POST",
        body,
      });
      const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
      return isJson ? ((await response.json()) as object) : await response.blob();
    } catch {
      const hint = "if it was started again, open the address that it printed";
      throw new Failure({ code: "io", message: "the server does not answer", hint });
    }
  },
  cancel(job) {
    this.send("cancel", { job }, "").catch(() => undefined);
  },
};
