// The change of one function, or of the totals: its figures, and the reasons for it.
import { changeBar, trendOf } from "format/page/bars.js";
import { element } from "format/page/dom.js";
import { tile } from "format/page/layout.js";
import { joined, largest, whole } from "format/page/words.js";
import { sheet } from "report/diff/page/report.js";

/** @typedef {import("report/diff/page/report.js").Row} Row */

/**
 * A figure of the sheet, with its thousands set apart.
 * @param {string} figure
 */
export const grouped = (figure) => figure.replace(/\d{4,}/g, (digits) => whole(Number(digits)));

/** @param {string | null} step @param {number} growth */
export const stepText = (step, growth) => element(`span.${trendOf(growth)}`, step ? grouped(step) : "no change");

/** @param {Row} row @param {import("report/diff/page/report.js").Measure[]} measures */
export const figureTiles = ({ cells }, measures = sheet.columns) =>
  element("div.cards", cells.map(([value, step, growth], at) => {
    const title = joined([measures[at].title, measures[at].unit ?? ""]);
    if (!value) return null;
    return step === null || sheet.operands.length < 2 ? tile(title, grouped(value))
      : tile(title, stepText(step, growth), null, `now ${grouped(value)}`);
  }));

/** @param {Row} row */
export function reasonList({ reasons }, title = sheet.reasons_title) {
  const most = largest(reasons.map(([step]) => Math.abs(Number(step))));
  return element("div.reasons", element("p.title", title),
    element("ol", reasons.map(([step, what, text]) =>
      element("li", stepText(step, Number(step)), changeBar(Number(step), most),
              element("span.what", what), element("span.code", text)))));
}
