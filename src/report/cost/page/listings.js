// The source beside the IR. The setting "at" chooses a row of either, and marks its kin in both.
import { follow, setting } from "format/page/address.js";
import { choices, chosenAmong } from "format/page/controls.js";
import { element } from "format/page/dom.js";
import { sourceRows } from "format/page/excerpt.js";
import { heading, inspect, inspector } from "format/page/layout.js";
import { Listing } from "format/page/listing.js";
import { fileName } from "format/page/words.js";
import { marginOf, MEASURES } from "report/cost/page/costs.js";
import { explainLine, explainPart } from "report/cost/page/explain.js";

/** @typedef {import("report/cost/page/body.js").Body} Body */
/** @typedef {import("report/cost/page/body.js").Part} Part */

const SHADES = MEASURES.map(({ name }) => name);
const TITLES = MEASURES.map(({ title }) => title);
const HINT = "choose a row to see where its numbers come from; ~ marks an estimate, and ? what has no price";

/** @param {Body} body @returns {(import("format/page/listing.js").ListedRow & {part?: Part})[]} */
function irRows({ entry, code, instructions, overheads }) {
  const rowOf = (/** @type {Part} */ part) => ({ ...marginOf(part.cost), key: part.key, text: `  ${part.text}`, part });
  let end = 0;
  const rows = code.blocks.flatMap(([name, loop, { length }]) => [
    { kind: "label", text: `${name}:${loop < 0 ? "" : `  ; in loop %${entry.loops[loop].header}`}` },
    ...instructions.slice(end, (end += length)).map(rowOf),
  ]);
  return overheads.length ? [...rows, { kind: "label", text: "in no block:" }, ...overheads.map(rowOf)] : rows;
}

/** @param {Body} body */
export function listings(body) {
  const { code, lines, lineCosts } = body;
  const lineRows = sourceRows(code, lines, ({ index }) => marginOf(lineCosts[index]));
  const partRows = irRows(body);
  const source = lines.length ? new Listing(fileName(code.files[0]), TITLES, lineRows) : undefined;
  const ir = new Listing(source ? "LLVM IR" : "LLVM IR; compile with -g to see the source too", TITLES, partRows);
  const explanation = inspector();
  const section = element("section",
    heading("Code", HINT, [element("span.faint", "Shade by"), choices("Shade by", "shade", SHADES)]),
    element(source ? "div.split" : "div", source?.node, ir.node), explanation);
  source?.node.classList.add("source");
  ir.node.classList.add("ir");
  source?.reveal(source.nodes[lineRows.findIndex(({ line }) => line === lines[0])]);

  follow(section, ["shade"], () => {
    const measure = chosenAmong("shade", SHADES);
    const { at } = MEASURES[measure];
    source?.shade(measure, lineRows.map(({ line }) => (line ? Number(lineCosts[line.index][at]) : 0)),
                  (index) => lineRows[index].line === lines[0]);
    ir.shade(measure, partRows.map(({ part }) => Number(part?.cost[at] ?? 0)), (index) => !partRows[index].part?.rule);
  });
  return follow(section, ["at"], () => {
    const key = setting("at");
    const line = lines.find((each) => each.key === key);
    const part = partRows.find((row) => row.key === key)?.part;
    source?.mark((index) => part?.lines.includes(lineRows[index].line?.index ?? -1) ?? false);
    ir.mark((index) => partRows[index].part?.lines.includes(line?.index ?? -1) ?? false);
    inspect(explanation, line ? explainLine(body, line) : part && explainPart(body, part));
  });
}
