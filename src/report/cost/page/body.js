// A function's instructions, overheads and source lines, each with its cost.
import { dataOf } from "format/page/dom.js";
import { linesOf } from "format/page/excerpt.js";
import { isFree, totalOf } from "report/cost/page/costs.js";

/** @typedef {import("report/cost/page/report.js").Cost} Cost */

/**
 * An instruction, whose key is its number, or an overhead, whose key is its name.
 * @typedef {{key: string, text: string, cost: Cost, lines: number[], rule?: string,
 *            charges: [times: number, row: number][], foldedInto?: number}} Part
 */

/** @param {import("report/cost/page/report.js").Row} row @param {import("report/cost/page/report.js").Entry} entry */
export function bodyOf(row, entry) {
  /** @type {import("report/cost/page/report.js").Code} */
  const code = dataOf(entry.code);
  const lines = linesOf(code);
  /** @type {Part[]} */
  const instructions = code.blocks.flatMap(([, , some]) => some).map(
    ([text, cost, credited, rule, charges, foldedInto], index) =>
      ({ key: `${index}`, text, cost, lines: credited, rule, charges, foldedInto }));
  /** @type {Part[]} */
  const overheads = code.overheads.map(([name, cost]) =>
    ({ key: name, text: `overhead: ${name}`, cost, lines: lines.length ? [0] : [], charges: [] }));
  /** @type {Part[][]} */
  const onLine = lines.map(() => []);
  for (const part of [...instructions, ...overheads])
    if (!isFree(part.cost)) for (const line of part.lines) onLine[line].push(part);
  const lineCosts = onLine.map((parts) => totalOf(parts.map((part) => part.cost)));
  return { row, entry, code, lines, instructions, overheads, onLine, lineCosts };
}

/** @typedef {ReturnType<typeof bodyOf>} Body */
