// Entable for browsers and Node. entable.d.mts describes it, and bridge.cc is the other half.
import createEngine from "./engine.mjs";

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const ARRAYS = {
  INT: Int32Array,
  BIGINT: BigInt64Array,
  FLOAT: Float32Array,
  DOUBLE: Float64Array,
  ENTITY: BigUint64Array,
};

export class EntableError extends Error {
  name = "EntableError";

  constructor({ code, message, hint = "", line = 0, column = 0 }) {
    super(message);
    Object.assign(this, { code, hint, line, column });
  }
}

function refuse(code, message) {
  throw new EntableError({ code, message });
}

function bytesOf(given, what) {
  if (given instanceof ArrayBuffer) return new Uint8Array(given);
  if (!ArrayBuffer.isView(given)) refuse("invalid_argument", `${what} must be a Uint8Array`);
  return new Uint8Array(given.buffer, given.byteOffset, given.byteLength);
}

function utf8Of(text, what) {
  if (typeof text !== "string") refuse("invalid_argument", `${what} must be a string`);
  if (/\p{Surrogate}/u.test(text)) refuse("invalid_argument", `${what} is not valid Unicode`);
  return encoder.encode(text);
}

// One instance of the module, with its memory and its files.
class Engine {
  constructor(module) {
    this.module = module;
    this.closer = new FinalizationRegistry((world) => module._close_world(world));
  }

  copyOf(address, size) {
    return this.module.HEAPU8.slice(address, address + size);
  }

  // Lends `use` the address and the size of a copy, which a zero follows.
  lend(bytes, use) {
    const address = this.module._malloc(bytes.length + 1);
    if (address === 0) refuse("out_of_memory", "out of memory");
    try {
      this.module.HEAPU8.set(bytes, address);
      this.module.HEAPU8[address + bytes.length] = 0;
      return use(address, bytes.length);
    } finally {
      this.module._free(address);
    }
  }

  call(name, ...values) {
    const start = this.module[`_${name}`](...values);
    const heap = this.module.HEAPU8;
    const reply = JSON.parse(decoder.decode(heap.subarray(start, heap.indexOf(0, start))));
    if (reply.error) throw new EntableError(reply.error);
    return reply;
  }

  callWithBytes(name, first, bytes) {
    return this.lend(bytes, (address, size) => this.call(name, first, address, size));
  }

  repliedBytes() {
    return this.copyOf(this.module._bytes_start(), this.module._bytes_size());
  }

  bind(name, label, value) {
    if (value === null || value === undefined) return this.call("bind_null", name);
    if (typeof value === "boolean") return this.call("bind_bool", name, value);
    if (typeof value === "string")
      return this.callWithBytes("bind_text", name, utf8Of(value, label));
    if (value instanceof Uint8Array) return this.callWithBytes("bind_blob", name, value);
    if (typeof value === "number" && (!Number.isSafeInteger(value) || Object.is(value, -0))) {
      return this.call("bind_double", name, value);
    }
    if (value === (typeof value === "number" ? value | 0 : NaN))
      return this.call("bind_int", name, value);
    if (typeof value !== "number" && typeof value !== "bigint") {
      refuse("invalid_argument", `${label} must be null, a boolean, a number, a string or bytes`);
    }
    const whole = BigInt(value);
    if (BigInt.asIntN(64, whole) !== whole)
      refuse("out_of_range", `${label} does not fit a BIGINT`);
    return this.call("bind_bigint", name, whole);
  }

  run(name, world, sql, parameters) {
    if (typeof parameters !== "object")
      refuse("invalid_argument", "give parameters in an array or an object");
    this.module._unbind();
    if (Array.isArray(parameters)) {
      for (const [i, value] of parameters.entries()) this.bind(0, `parameter ${i + 1}`, value);
    } else {
      for (const [key, value] of Object.entries(parameters ?? {})) {
        this.lend(utf8Of(key, "a name"), (address) =>
          this.bind(address, `parameter ${key}`, value),
        );
      }
    }
    return this.callWithBytes(name, world, utf8Of(sql, "the SQL"));
  }

  bits(address, length, flip) {
    const heap = this.module.HEAPU8;
    return Uint8Array.from(
      { length },
      (_, i) => ((heap[address + (i >> 3)] >> (i & 7)) & 1) ^ flip,
    );
  }

  // From the buffers of an Arrow array.
  values(type, length, cells, bytes) {
    if (type === "BOOL") return this.bits(cells, length, 0);
    const kind = ARRAYS[type];
    if (kind) return new kind(this.copyOf(cells, length * kind.BYTES_PER_ELEMENT).buffer);
    if (type !== "TEXT" && type !== "BLOB") return new Uint8Array(length);
    const ends = Array.from(this.values("BIGINT", length + 1, cells), Number);
    return Array.from({ length }, (_, i) => {
      const cell = this.copyOf(bytes + ends[i], ends[i + 1] - ends[i]);
      return type === "TEXT" ? decoder.decode(cell) : cell;
    });
  }

  withFile(verb, name, use) {
    utf8Of(name, "a file's name");
    try {
      return use(this.module.FS);
    } catch {
      return refuse("io", `cannot ${verb} '${name}'`);
    }
  }
}

class World {
  #engine;
  #handle;

  constructor(engine, { world }) {
    this.#engine = engine;
    this.#handle = world;
    engine.closer.register(this, world, this);
  }

  get #open() {
    return this.#handle || refuse("misuse", "the world is closed");
  }

  query(sql, parameters = []) {
    const result = this.#engine.run("query", this.#open, sql, parameters);
    for (const [i, type] of result.types.entries()) {
      if (type !== "BIGINT") continue;
      for (const row of result.rows) if (row[i]?.bigint) row[i] = BigInt(row[i].bigint);
    }
    return result;
  }

  columns(sql, parameters = []) {
    const engine = this.#engine;
    const { length, columns } = engine.run("query_columns", this.#open, sql, parameters);
    return columns.map(([name, type, valid, cells = 0, bytes = 0]) => {
      const values = engine.values(type, length, cells, bytes);
      if (valid === undefined && length > 0)
        return { name, type, values, nulls: new Uint8Array(length).fill(1) };
      return { name, type, values, nulls: valid ? engine.bits(valid, length, 1) : null };
    });
  }

  save() {
    this.#engine.call("save", this.#open);
    return this.#engine.repliedBytes();
  }

  load(bytes) {
    return this.#engine.callWithBytes("load", this.#open, bytesOf(bytes, "a saved world")).warnings;
  }

  fork() {
    return new World(this.#engine, this.#engine.call("copy_world", this.#open, false));
  }

  snapshot() {
    return new World(this.#engine, this.#engine.call("copy_world", this.#open, true));
  }

  diff(earlier) {
    if (!(earlier instanceof World)) refuse("invalid_argument", "diff takes a world");
    // That of another connect() is in another memory.
    const near =
      earlier.#engine === this.#engine
        ? earlier
        : new World(this.#engine, this.#engine.call("open_world", false, 0, 0));
    try {
      if (near !== earlier) near.load(earlier.save());
      this.#engine.call("diff", this.#open, near.#open);
      return this.#engine.repliedBytes();
    } finally {
      if (near !== earlier) near.close();
    }
  }

  apply(patch) {
    return this.#engine.callWithBytes("apply", this.#open, bytesOf(patch, "a patch")).warnings;
  }

  checksum() {
    return BigInt(this.#engine.call("checksum", this.#open).digits);
  }

  writeFile(name, content) {
    const bytes =
      typeof content === "string" ? utf8Of(content, "a file") : bytesOf(content, "a file");
    this.#engine.withFile("write", name, (files) => files.writeFile(name, bytes));
  }

  readFile(name) {
    return this.#engine.withFile("read", name, (files) => files.readFile(name));
  }

  close() {
    this.#engine.closer.unregister(this);
    this.#engine.module._close_world(this.#handle);
    this.#handle = 0;
  }
}

export async function connect({ readOnly = false, memoryLimit = 0, timeoutMs = 0 } = {}) {
  for (const [name, limit] of Object.entries({ memoryLimit, timeoutMs })) {
    if (!(Number.isInteger(limit) && limit >= 0 && limit < 2 ** 32)) {
      refuse("invalid_argument", `${name} must be a whole number below 2^32`);
    }
  }
  const engine = new Engine(await createEngine());
  return new World(engine, engine.call("open_world", readOnly, memoryLimit, timeoutMs));
}
