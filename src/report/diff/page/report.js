// The data of the page of `diff`, which report/diff/html.c writes from a sheet.
import { indexByKey } from "format/page/address.js";
import { blocksOf, dataOf } from "format/page/dom.js";
import { joined } from "format/page/words.js";

/**
 * @typedef {[value: string, step: string, growth: number]} Cell
 * @typedef {[step: string, what: string, text: string]} Reason a source line, or a cause
 * @typedef {import("format/page/words.js").Named &
 *          {key: string, kind: string, where: string, cells: Cell[], reasons: Reason[]}} Row
 */

/**
 * @type {import("format/page/layout.js").Verdicts & {operands: string[], budgets: string[], counts: string,
 *         notes: string[], reasons_title: string, order: number,
 *         columns: {title: string, unit: string | null}[], rows: Row[]}}
 */
export const sheet = dataOf(blocksOf("sheet")[0]);
export const totals = sheet.rows.filter(({ kind }) => kind === "total");
export const changes = sheet.rows.filter(({ kind }) => kind !== "total");

for (const row of changes) row.key = joined([row.name, row.where], "@");
export const byKey = indexByKey(changes);
