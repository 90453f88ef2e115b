// The page of `ircost klee`, `paths` and `counts`: all paths by cost, and one against another.
import { go, region, setting } from "format/page/address.js";
import { filterBox } from "format/page/controls.js";
import { element } from "format/page/dom.js";
import { notes, showPage } from "format/page/layout.js";
import { table } from "format/page/table.js";
import { counted, joined } from "format/page/words.js";
import { comparison } from "report/paths/page/comparison.js";
import { histogram, isInBin } from "report/paths/page/histogram.js";
import { formatOf, ranked, report } from "report/paths/page/report.js";

/** @typedef {import("report/paths/page/report.js").Path} Path */

const { paths } = report;
const byId = new Map(paths.map((path) => [path.id, path]));
const usual = report.pair.length ? report.pair.map((at) => paths[at]) : [paths[0], paths[paths.length - 1]];
const first = () => byId.get(setting("path")) ?? usual[0];
const second = () => byId.get(setting("against")) ?? usual[1];

/**
 * The other stays, unless it is the one that is chosen.
 * @param {Path} path
 */
const choose = (path) => go({ path: path.id, against: (path === second() || !second() ? first() : second()).id });

function pathTable() {
  const remarkOf = (/** @type {Path} */ path) => joined([path.inputs, path.reason], "; ");
  /** @type {import("format/page/table.js").Column<Path>[]} */
  const costs = report.metrics.map((title, at) =>
    ({ title, format: formatOf(title), shaded: at === ranked, value: (path) => path.costs[at] }));
  return table({
    noun: "paths", rows: paths.filter(isInBin), sortedBy: costs[ranked],
    columns: [{ title: "path", kind: "text", value: (path) => path.id }, costs[ranked],
              { title: "inputs", kind: "name", value: remarkOf },
              { title: "status", kind: "text", value: (path) => path.status },
              ...costs.filter((_, at) => at !== ranked)],
    textOf: (path) => `${path.id} ${path.status} ${remarkOf(path)}`,
    choice: { keys: ["path", "against"], isChosen: (path) => path === first() || path === second(), choose },
  });
}

showPage({
  title: report.file,
  subtitle: `${counted(paths.length, "path")} on ${report.target}${report.has_all ? "; there are no others" : ""}`,
  controls: filterBox("Filter paths"),
},
report.answer.map((sentence) => element("p.lead", sentence)), notes("warning", report.warnings),
paths.length > 1 ? element("div.split.all", histogram(), region("div", ["bin"], pathTable)) : pathTable(),
paths.length > 0 &&
  region("section.pair", ["path", "against"], () => comparison([...new Set([first(), second() ?? first()])])));
