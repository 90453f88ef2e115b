// The page of `ircost diff`: the verdict, the totals, what grew and shrank, and why.
import { go, region, setting } from "format/page/address.js";
import { changeBar } from "format/page/bars.js";
import { choices, chosenAmong, filterBox } from "format/page/controls.js";
import { element } from "format/page/dom.js";
import { functionHeading, heading, notes, showPage, verdictBanner } from "format/page/layout.js";
import { table } from "format/page/table.js";
import { counted, joined, labelOf, largest } from "format/page/words.js";
import { figureTiles, grouped, reasonList, stepText } from "report/diff/page/change.js";
import { byKey, changes, sheet, totals } from "report/diff/page/report.js";

/** @typedef {import("report/diff/page/report.js").Row} Row */

const MEMORY = ["flash", "RAM", "stack"].map((title) => ({ title, unit: "bytes" }));
const measures = sheet.columns.map(({ title }) => title);
const moves = (/** @type {number} */ measure) => changes.some(({ cells }) => cells[measure][2]);
const usual = [sheet.order, ...measures.keys()].find(moves) ?? sheet.order;
const worst = changes.find(({ cells }) => cells[usual][2] > 0) ?? changes[0];
const chosen = () => byKey.get(setting("function")) ?? worst;

/** @param {string} trend @param {Row[]} rows @param {number} measure @param {number} most */
function changeTable(trend, rows, measure, most) {
  const size = (/** @type {Row} */ { cells }) => Math.abs(cells[measure][2]);
  /** @type {import("format/page/table.js").Column<Row>[]} */
  const columns = [
    { title: `${counted(rows.length, "function")} ${trend}`, kind: "name", value: (row) => row.name,
      show: ({ kind, where, ...named }) => [kind !== "changed" && element("span.badge", kind), labelOf(named),
                                            where && element("span.faint", ` ${where}`)] },
    { title: "change", value: size, show: ({ cells: { [measure]: [, step, growth] } }) => stepText(step, growth) },
    { title: "size", kind: "chart", value: size, show: ({ cells }) => changeBar(cells[measure][2], most) },
    { title: "now", value: ({ cells }) => parseFloat(cells[measure][0]),
      show: ({ cells }) => grouped(cells[measure][0]) },
  ];
  return table({
    noun: `functions that ${trend}`, columns, rows, sortedBy: columns[1], sortKey: `sort-${trend}`,
    textOf: (row) => row.key,
    choice: { keys: ["function"], isChosen: (row) => row === chosen(), choose: ({ key }) => go({ function: key }) },
  });
}

/** @param {number} measure */
function changeTables(measure) {
  const growthOf = (/** @type {Row} */ { cells }) => cells[measure][2];
  const most = largest(changes.map((row) => Math.abs(growthOf(row))));
  return [changeTable("grew", changes.filter((row) => growthOf(row) > 0), measure, most),
          changeTable("shrank", changes.filter((row) => growthOf(row) < 0), measure, most)];
}

/** @param {Row} row */
const changeSection = (row) => [
  functionHeading(row, joined([row.kind, row.where], " in ")), figureTiles(row),
  row.reasons.length ? reasonList(row) : row.kind === "changed" &&
    element("p.faint", "No line or cause accounts for it. Lines need debug information on both sides."),
];

showPage({ title: sheet.operands.join(" \u2192 "), subtitle: `on ${joined(totals.map(({ name }) => name))}` },
  verdictBanner(sheet, `Held to ${joined(sheet.budgets, " ")}`) ?? element("section.verdict.none",
    element("h2", changes.length ? `${counted(changes.length, "function")} changed` : "No function changed"),
    element("p.faint", "No budget was set; --max-growth and --limit set them.")),
  totals.map((total) => element("section.totals", heading(`In all, on ${total.name}`), figureTiles(total),
                                total.reasons.length > 0 && reasonList(total))),
  sheet.memory.map((row) => element("section.memory", heading(`Memory on ${row.name}`, row.kind),
    figureTiles(row, MEMORY), row.reasons.length > 0 && reasonList(row, "The variables that changed, in bytes"))),
  notes("plain", sheet.notes),
  heading("By function", sheet.counts,
          changes.length > 0 && [choices("Measure", "measure", measures, { usual }), filterBox("Filter functions")]),
  changes.length > 0 && [
    region("div.split", ["measure"], () => changeTables(chosenAmong("measure", measures, usual))),
    region("section.function", ["function"], () => changeSection(chosen())),
  ]);
