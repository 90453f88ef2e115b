// One path, or the first of two against the second: differences are the first less the second.
import { go } from "format/page/address.js";
import { bars, changeBar, trendOf } from "format/page/bars.js";
import { button, element, withAttributes } from "format/page/dom.js";
import { card, heading } from "format/page/layout.js";
import { table } from "format/page/table.js";
import { decimal, largest, signed } from "format/page/words.js";
import { partingCard } from "report/paths/page/parting.js";
import { detailed, formatOf, ranked, report } from "report/paths/page/report.js";

/** @typedef {import("report/paths/page/report.js").Path} Path */
/** @typedef {import("report/paths/page/report.js").Detail} Detail */
/** @typedef {{place: import("report/paths/page/report.js").Place, amounts: number[]}} Line */

/** @type {Record<string, string>} */
const UNITS = { cycles: "cycles", latency: "cycles of latency", throughput: "cycles of throughput",
                insns: "instructions", steps: "steps" };
/** @type {Record<string, string>} by the least sure source of a path's prices */
const DOUBTS = { estimated: "some of its prices are estimates", unknown: "some of its code has no price",
                 unsupported: "the back end refuses some of its code" };
const UNDETAILED = "Only the costliest and the cheapest paths have lines here; name others with --compare.";

/** @param {number[]} amounts */
const gapOf = ([first, second = 0]) => first - second;
/** @param {number} gap @param {import("format/page/words.js").Format} format */
const gapText = (gap, format) => element(`span.${trendOf(gap)}`, signed(format)(gap));

/** @param {Path[]} pair @param {Detail[]} details */
function lineTable(pair, details) {
  /** @type {Map<number, Line>} */
  const lines = new Map();
  details.forEach((detail, side) => detail.lines.forEach(([place, amount]) => {
    const line = lines.get(place) ?? { place: report.places[place], amounts: [0, 0] };
    line.amounts[side] += amount;
    lines.set(place, line);
  }));
  const format = formatOf(report.line_metric);
  const unit = UNITS[report.line_metric];
  /** @type {import("format/page/table.js").Column<Line>[]} */
  const amounts = pair.map(({ id }, side) =>
    ({ title: pair.length === 1 ? unit : `path ${id}`, format, shaded: pair.length === 1,
       value: (line) => line.amounts[side] }));
  if (pair.length === 2)
    amounts.unshift({ title: `\u0394 ${unit}`, value: (line) => Math.abs(gapOf(line.amounts)),
                      show: (line) => gapText(gapOf(line.amounts), format) });
  return table({
    noun: "lines", rows: [...lines.values()], sortedBy: amounts[0], sortKey: "sort-lines", wraps: true,
    columns: [amounts[0],
              { title: "line", kind: "name", value: ({ place }) => place[0],
                show: ({ place }) => [element("span.faint", place[0]), " ", place[2].trim()] },
              ...amounts.slice(1), { title: "function", kind: "text", value: ({ place }) => place[1] }],
  });
}

/** @param {Detail[]} details */
function causeCard(details) {
  const causes = report.causes
    .map(({ text }, at) => ({ text, gap: gapOf(details.map(({ spent }) => spent?.[at] ?? 0)) }))
    .filter(({ gap }) => Math.abs(gap) >= 0.005).sort((a, b) => Math.abs(b.gap) - Math.abs(a.gap));
  const most = largest(causes.map(({ gap }) => Math.abs(gap)));
  if (!causes.length) return null;
  if (details.length === 1) return card("Cycles by cause", bars(causes.map(({ text, gap }) => [text, gap]), decimal));
  return card("The difference in cycles, by cause", element("div.bars", causes.flatMap(({ text, gap }) =>
    [element("span", text), changeBar(gap, most), element("b", gapText(gap, decimal))])));
}

/** @param {Path[]} pair */
function answer(pair) {
  const format = formatOf(report.ranked_by);
  const costs = pair.map((path) => path.costs[ranked]);
  return element("p.lead", `Path ${pair[0].id} takes `, element("b", `${format(costs[0])} ${UNITS[report.ranked_by]}`),
    pair.length === 2 && [`, against ${format(costs[1])}: `, element("b", gapText(gapOf(costs), format))], ".");
}

/** @param {Path} path */
const inputLine = ({ id, inputs, reason, source }) => element("p.inputs",
  element("span.faint", `${id}: `), element("span.code", inputs || "no inputs"), reason && ` \u2014 ${reason}`,
  DOUBTS[source] && element("span.faint", ` \u2014 ${DOUBTS[source]}`));

/** @param {Path[]} pair */
export function comparison(pair) {
  const details = pair.flatMap((path) => report.details[detailed.get(path) ?? -1] ?? []);
  const swap = pair.length === 2 &&
    withAttributes(button("Swap", () => go({ path: pair[1].id, against: pair[0].id })), { id: "swap" });
  return [
    heading(`Path ${pair.map(({ id }) => id).join(" against path ")}`,
            report.paths.length > 1 && "choose a path above to put it first", swap),
    answer(pair), ...pair.map(inputLine),
    ...(details.length < pair.length ? [element("p.faint", UNDETAILED)]
      : [element("div.cards", pair.length === 2 && partingCard(pair), causeCard(details)), lineTable(pair, details)]),
  ];
}
