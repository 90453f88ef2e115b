// The data of the page of `cost`, which report/cost/html.c writes. Modules, their functions and
// their loops are as in the JSON report.
import { indexByKey } from "format/page/address.js";
import { blocksAfter, blocksOf, dataOf } from "format/page/dom.js";
import { leftOut } from "format/page/layout.js";

/** @typedef {import("format/page/words.js").Named} Named */

/**
 * @typedef {object} Loop
 * @property {string} header
 * @property {number} cycles_per_iteration
 * @property {number} own_cycles
 * @property {{header: string, cycles: number}[]} inner_loops
 * @property {number} [entered_percent] the iterations that enter `bound_in`
 * @property {string} [bound_in] the inner loop that the next five describe
 * @property {string} bound
 * @property {Record<string, number>} bounds
 * @property {string} [port]
 * @property {Record<string, number>} port_pressure
 * @property {{index: number, text: string}[]} chain
 * @property {boolean} has_calls
 * @property {number} elements_per_iteration
 * @property {number} cycles_per_element
 * @property {number} [stall_cycles]
 * @property {string[]} marks
 */

/**
 * A function on one target.
 * @typedef {Record<"insns" | "bytes" | "latency" | "throughput" | "stack" | "unknown", number> &
 *   {name: string, demangled?: string, target: string, file?: string, line?: number,
 *    cycles_per_call: number, own_cycles_per_call: number, cycles_per_element?: number,
 *    only_ranks?: true, assumes: string[], loops: Loop[], hot_loop?: string, code: Element}} Entry
 */

/**
 * A function of one module, on each target.
 * @typedef {Named & {key: string, symbol: string, module: string, first: Entry, on: (Entry | undefined)[]}} Row
 */

/**
 * Instructions are numbered through the function. Their `lines` are places in the excerpt: the line
 * that is charged, and then those where they count as inlined.
 * @typedef {[insns: number, bytes: number, latency: number, throughput: number, source: string]} Cost
 * @typedef {[text: string, cost: Cost, lines: number[], rule: string,
 *            charges: [times: number, row: number][], foldedInto?: number]} Instruction
 * @typedef {import("format/page/excerpt.js").Excerpt & {
 *   blocks: [name: string, loop: number, instructions: Instruction[]][],
 *   loops: [firstInstruction: number, lines: number[]][], overheads: [name: string, cost: Cost][],
 *   rows: {pattern: string, file: string, line: number, source: string}[]}} Code
 */

/** @type {{errors: {message: string}[], marks: Record<string, string>, assumptions: Record<string, string>}} */
export const closing = dataOf(blocksOf("closing")[0]);

/** @param {{column: number, module: any, names: Named[], block: Element}[]} modules @param {boolean} severalFiles */
function rowsOf(modules, severalFiles) {
  /** @type {Row[]} */
  const rows = [];
  /** @type {Map<string, Row>} */
  const latest = new Map();
  for (const { column, module, names, block } of modules)
    blocksAfter(block, module.functions.length).forEach((code, at) => {
      const entry = Object.assign(module.functions[at], { code });
      const symbol = entry.demangled ? entry.name : names[at].name; // which spells out bytes that are not UTF-8
      const key = severalFiles ? `${symbol}@${module.file}` : symbol;
      let row = latest.get(key);
      if (!row || row.on[column]) {
        row = { ...names[at], key, symbol, module: module.file, first: entry, on: [] };
        latest.set(key, row);
        rows.push(row);
      }
      row.on[column] = entry;
    });
  return rows;
}

function readReport() {
  const modules = blocksOf("module").map((block) => ({ ...dataOf(block), block }));
  const files = [...new Set(modules.map(({ module }) => `${module.file}`))];
  /** @type {Set<string>[]} */
  const names = [];
  const warnings = new Set(leftOut(closing.errors));
  for (const { column, module } of modules) {
    if (module.target) (names[column] ??= new Set()).add(module.target);
    for (const warning of module.warnings) warnings.add(warning);
    for (const { operation, count } of module.unknown_operations)
      warnings.add(`No price on ${module.target} for ${operation} (${count} in ${module.file})`);
  }
  // A column is missing where every file failed for its target.
  const targets = names.flatMap((each, column) => ({ key: [...each].join(", "), column }));
  const rows = rowsOf(modules, files.length > 1);
  indexByKey(targets);
  return { files, targets, rows, byKey: indexByKey(rows), warnings: [...warnings] };
}

export const report = readReport();

/**
 * The function that a call from that one reaches: its module's own, or else the only one so named.
 * @param {Row} caller @param {string} symbol
 */
export function calleeOf(caller, symbol) {
  const named = report.rows.filter((row) => row.symbol === symbol);
  return named.find((row) => row.module === caller.module) ?? (named.length === 1 ? named[0] : undefined);
}
