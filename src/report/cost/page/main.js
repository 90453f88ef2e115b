// The page of `ircost cost`: a table of functions, and the chosen one on the chosen target.
import { go, region, setting } from "format/page/address.js";
import { choices, chosenAmong, filterBox } from "format/page/controls.js";
import { functionHeading, notes, showPage } from "format/page/layout.js";
import { table } from "format/page/table.js";
import { counted, joined } from "format/page/words.js";
import { bodyOf } from "report/cost/page/body.js";
import { WITHIN_BODY } from "report/cost/page/explain.js";
import { figureCards, functionColumns, whereOf } from "report/cost/page/figures.js";
import { listings } from "report/cost/page/listings.js";
import { loopSection } from "report/cost/page/loops.js";
import { report } from "report/cost/page/report.js";

/** @typedef {import("report/cost/page/report.js").Row} Row */

const { rows, files, targets } = report;
const columns = functionColumns();
const sortedBy = columns.find(({ shaded }) => shaded) ?? columns[0];
const amountOf = (/** @type {Row} */ row) => Number(sortedBy.value(row) ?? -1);
const costliest = rows.reduce((best, row) => (amountOf(row) > amountOf(best) ? row : best), rows[0]);
const chosen = () => report.byKey.get(setting("function")) ?? costliest;

/** @param {Row} row */
function functionSection(row) {
  const having = targets.filter(({ column }) => row.on[column]);
  const names = having.map(({ key }) => key);
  const entry = row.on[having[chosenAmong("cpu", names)].column] ?? row.first;
  const body = bodyOf(row, entry);
  const where = files.length > 1 ? `${entry.line ? `${whereOf(row)} ` : ""}in ${row.module}` : whereOf(row);
  return [
    functionHeading(row, `${where}, on ${entry.target}`,
                    choices("Processor", "cpu", names, { also: WITHIN_BODY })),
    setting("function") && !report.byKey.has(setting("function")) &&
      notes("warning", [`This report has no function \u201c${setting("function")}\u201d.`]),
    figureCards(row, entry), loopSection(body), listings(body),
  ];
}

showPage({
  title: files.length === 1 ? files[0] : counted(files.length, "file"),
  subtitle: joined([counted(rows.length, "function"), joined(targets.map(({ key }) => key))], " on "),
  controls: filterBox("Filter functions"),
},
notes("warning", report.warnings),
table({
  noun: "functions", columns, rows, sortedBy,
  textOf: (row) => `${row.name} ${row.symbol} ${files.length > 1 ? `${row.module} ${whereOf(row)}` : ""}`,
  choice: { keys: ["function"], isChosen: (row) => row === chosen(),
            choose: ({ key }) => go({ ...WITHIN_BODY, function: key }) },
}),
costliest && region("section.function", ["function", "cpu"], () => functionSection(chosen())));

if (setting("at")) document.querySelector(".listing")?.closest("section")?.scrollIntoView();
