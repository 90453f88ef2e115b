// Where the numbers of a line or an instruction come from.
import { go } from "format/page/address.js";
import { element, link } from "format/page/dom.js";
import { counted, decimal, joined, labelOf, whole } from "format/page/words.js";
import { isFree, isUnpriced, SOURCES, totalOf } from "report/cost/page/costs.js";
import { calleeOf } from "report/cost/page/report.js";

/** @typedef {import("report/cost/page/body.js").Body} Body */
/** @typedef {import("report/cost/page/body.js").Part} Part */

/** Clears the settings that mean nothing in other code. */
export const WITHIN_BODY = { at: "", loop: "" };

/**
 * A link that chooses a row of the listings, and takes the focus there.
 * @param {import("format/page/dom.js").Children} label @param {string} key
 */
export const linkTo = (label, key) => link(label, () => {
  go({ at: key });
  const row = document.querySelector(".listing [aria-selected]");
  if (row instanceof HTMLElement) queueMicrotask(() => row.focus()); // once its listing has scrolled
});

/** @param {import("report/cost/page/report.js").Cost} cost */
const figures = ([insns, bytes, latency, throughput]) =>
  `${decimal(throughput)} cycles of throughput, ${decimal(latency)} of latency; ` +
  `${counted(bytes, "byte")} in ${counted(insns, "machine instruction")}.`;

/** @param {string} source */
const sourceText = (source) => [element("b", source), `: ${SOURCES[source]}`];

/**
 * A link to each function of the report that these instructions call.
 * @param {Body} body @param {Part[]} parts
 */
function calleeLinks({ row }, parts) {
  const symbols = parts.flatMap(({ text }) => /\b(?:call|invoke) [^@]*@([-\w$.]+)\(/.exec(text)?.[1] ?? []);
  const callees = [...new Set(symbols)].flatMap((symbol) => calleeOf(row, symbol) ?? []);
  return callees.map((callee) => element("p",
    "It calls ", link(labelOf(callee), () => go({ ...WITHIN_BODY, function: callee.key })), ", which comes on top."));
}

/** @param {Body} body @param {Part} part */
export function explainPart(body, part) {
  const { text, cost, rule } = part;
  const user = body.instructions[part.foldedInto ?? -1];
  const place = body.lines[part.lines[0]]?.key;
  return [
    element("p.code", element("b", text), place && [" at ", linkTo(place, place)]),
    element("p", isFree(cost) ? "Free." : !isUnpriced(cost) && figures(cost),
      rule ? [" Rule: ", element("b", rule), user && ", into ", user && linkTo(user.text, user.key), "."]
           : " It belongs to no one instruction.",
      !isFree(cost) && [" Source: ", ...sourceText(cost[4]), "."]),
    ...part.charges.map(([times, number]) => {
      const { pattern, file, line, source } = body.code.rows[number];
      return element("p.charge", times !== 1 && `${whole(times)} \u00d7 `, element("span.code", pattern),
                     element("span.faint", ` from ${file}:${line}, ${source}`));
    }),
    ...calleeLinks(body, [part]),
  ];
}

/** @param {Body} body @param {import("format/page/excerpt.js").Line} line */
export function explainLine(body, { index, file, number }) {
  const { code, onLine, lineCosts } = body;
  const cost = lineCosts[index];
  const parts = onLine[index];
  const inlined = parts.filter((part) => part.lines[0] !== index);
  const overheads = parts.filter((part) => !part.rule);
  const origins = [parts.length > overheads.length && counted(parts.length - overheads.length, "marked instruction"),
                   overheads.length > 0 && `the function's ${counted(overheads.length, "overhead")}`];
  return [
    element("p.code", element("b", `${code.files[file]}:${number}`)),
    parts.length ? element("p", figures(cost), ` That is the sum of ${joined(origins, " and ")}`,
      inlined.length > 0 && `; ${counted(totalOf(inlined.map((part) => part.cost))[1], "byte")} were inlined here`,
      ". The least sure is ", sourceText(cost[4]), ".") : element("p", "No code is charged to this line."),
    ...calleeLinks(body, parts),
  ];
}
