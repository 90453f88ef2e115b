// Tables of the functions, loops and library routines that the cycles went to.
import { go, region, setting } from "format/page/address.js";
import { choices, chosenAmong, filterBox } from "format/page/controls.js";
import { element } from "format/page/dom.js";
import { heading } from "format/page/layout.js";
import { table } from "format/page/table.js";
import { decimal, labelOf, largest, percent, placeName, sum } from "format/page/words.js";
import { causeBar } from "report/run/page/causes.js";
import { chosenCause, cyclesOf } from "report/run/page/report.js";

/** @typedef {import("report/run/page/report.js").Timing} Timing */
/** @typedef {import("report/run/page/report.js").Share} Share */
/** @template Row @typedef {import("format/page/table.js").Column<Row>} Column */

/**
 * The columns that all three have, and then `more`.
 * @template {Share} Row
 * @param {Timing} timing @param {Row[]} rows
 * @param {{title: string, nameOf: (row: Row) => string, show: Column<Row>["show"], more: Column<Row>[],
 *          choice?: import("format/page/table.js").Plan<Row>["choice"]}} plan
 */
function shareTable(timing, rows, { title, nameOf, show, more, choice }) {
  const value = (/** @type {Row} */ row) => cyclesOf(row.spent);
  const most = largest(rows.map(value));
  const cause = chosenCause();
  const shown = (/** @type {Row} */ row) => row.spent.map((cycles, at) => (cause < 0 || cause === at ? cycles : 0));
  /** @type {Column<Row>[]} */
  const columns = [
    { title, kind: "name", value: nameOf, show },
    { title: "cycles", value },
    { title: "share", value, format: (cycles) => percent(cycles, cyclesOf(timing.spent)) },
    { title: "causes", kind: "chart", value, show: (row) => causeBar(shown(row), most) },
    ...more,
  ];
  return table({ noun: `${title}s`, columns, rows, sortedBy: columns[1], textOf: nameOf, choice });
}

/** @param {string} title @returns {Column<Share>[]} */
const countColumns = (title) => [
  { title, value: (row) => row.count },
  { title: "each", format: decimal, value: ({ spent, count }) => (count ? sum(spent) / count : undefined) },
];

/** @param {Timing} timing @param {() => import("report/run/page/report.js").Called} chosen */
export function shareSection(timing, chosen) {
  const { functions, loops, routines } = timing;
  const placeOf = (/** @type {typeof loops[0]} */ loop) => placeName(loop) || `%${loop.header}`;
  const tables = {
    functions: () => shareTable(timing, functions, {
      title: "function", nameOf: (row) => row.name, show: labelOf,
      more: [{ title: "inclusive", value: (row) => row.inclusive }, { title: "calls", value: (row) => row.count }],
      choice: { keys: ["function"], isChosen: (row) => row === chosen(),
                choose: ({ key }) => go({ function: key, at: "" }) },
    }),
    loops: () => shareTable(timing, loops, {
      title: "loop", nameOf: (loop) => `${placeOf(loop)} in ${functions[loop.function].name}`,
      show: (loop) => `${placeOf(loop)} in ${labelOf(functions[loop.function])}`, more: countColumns("iterations"),
      choice: { keys: ["function", "at"],
                isChosen: (loop) => functions[loop.function] === chosen() && placeOf(loop) === setting("at"),
                choose: (loop) => go({ function: functions[loop.function].key, at: placeOf(loop) }) },
    }),
    library: () => shareTable(timing, routines, {
      title: "library routine", nameOf: (row) => row.name, more: countColumns("calls"),
      show: (row) => [!row.priced && element("span.badge", "no price"), labelOf(row)],
    }),
  };
  const names = Object.keys(tables);
  return element("section.shares",
    heading(region("span", ["cause"], () => (chosenCause() < 0 ? "Own cycles" : `Cycles of ${setting("cause")}`)), null,
            [choices("Table", "table", names), filterBox("Filter")]),
    region("div", ["table", "cause"], () => Object.values(tables)[chosenAmong("table", names)]()));
}
