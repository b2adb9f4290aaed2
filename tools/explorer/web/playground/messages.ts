// What passes between the page and its worker. Replies come in the order of the requests.

export interface Request {
  name: string;
  fields: Record<string, string>;
  body: string | Uint8Array;
  /** An address that can be fetched until the call is cancelled. */
  lifeline?: string;
}

export type Reply = { json: string } | { file: Uint8Array } | { fault: string };
