// The data of the page of `diff`, which report/diff/html.c writes from a sheet.
import { indexByKey } from "format/page/address.js";
import { blocksOf, dataOf } from "format/page/dom.js";
import { joined } from "format/page/words.js";

/**
 * @typedef {{title: string, unit: string | null}} Measure
 * @typedef {[value: string, step: string | null, growth: number]} Cell without a step if the old is unknown
 * @typedef {[step: string, what: string, text: string]} Reason a source line, a cause or a variable
 * @typedef {import("format/page/words.js").Named &
 *          {key: string, kind: string, where: string, cells: Cell[], reasons: Reason[]}} Row
 */

/**
 * A row of `memory` has flash, RAM and stack, and is of the kind "exact" or "estimated".
 * @type {import("format/page/layout.js").Verdicts & {operands: string[], budgets: string[], counts: string,
 *         notes: string[], reasons_title: string, order: number,
 *         columns: Measure[], rows: Row[], memory: Row[]}}
 */
export const sheet = dataOf(blocksOf("sheet")[0]);
export const totals = sheet.rows.filter(({ kind }) => kind === "total");
export const changes = sheet.rows.filter(({ kind }) => kind !== "total");

for (const row of changes) row.key = joined([row.name, row.where], "@");
export const byKey = indexByKey(changes);
