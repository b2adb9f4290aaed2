// node command.mjs PACKAGE [FILE | -c SQL]...: as much of the command as test_ports.py needs, on the
// npm package. It prints the last result's rows, and writes out the file that a SAVE names.
import { readFileSync, writeFileSync } from "node:fs";
import { argv } from "node:process";
import { pathToFileURL } from "node:url";

const [module, ...words] = argv.slice(2);
const { connect } = await import(pathToFileURL(module));
const world = await connect();
let rows = [];
while (words.length > 0) {
  const word = words.shift();
  if (word.endsWith(".entable")) {
    world.load(readFileSync(word));
    continue;
  }
  const sql = word === "-c" ? words.shift() : readFileSync(word, "utf8");
  ({ rows } = world.query(sql));
  const saved = /^SAVE '(.*)'$/.exec(sql)?.[1];
  if (saved) writeFileSync(saved, world.readFile(saved));
}
for (const row of rows) console.log(row.join());
