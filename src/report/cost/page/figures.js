// The figures of whole functions: in the table of all, and above the chosen one.
import { bars } from "format/page/bars.js";
import { element } from "format/page/dom.js";
import { card, tile } from "format/page/layout.js";
import { counted, decimal, fileName, joined, labelOf, placeName, rough, whole } from "format/page/words.js";
import { closing, report } from "report/cost/page/report.js";

/** @typedef {import("report/cost/page/report.js").Entry} Entry */
/** @typedef {import("report/cost/page/report.js").Row} Row */

/**
 * @typedef {object} Figure
 * @property {string} title
 * @property {string} unit
 * @property {import("format/page/words.js").Format} format
 * @property {(entry: Entry) => number | undefined} of
 * @property {(entry: Entry) => string} remark
 * @property {boolean} [chief] it is shown where several targets stand side by side
 */

const EACH_ONCE = () => "over each instruction once";
/** @type {Figure[]} */
const FIGURES = [
  { title: "per call", unit: "cycles", format: rough, chief: true, of: (entry) => entry.cycles_per_call,
    remark: ({ cycles_per_call: all, own_cycles_per_call: own }) =>
      (all - own < 0.5 ? "all in its own code" : `${rough(all - own)} of them in callees`) },
  { title: "per element", unit: "cycles", format: decimal, chief: true, of: (entry) => entry.cycles_per_element,
    remark: (entry) => `in loop %${entry.hot_loop}` },
  { title: "bytes", unit: "of code", format: whole, chief: true, of: (entry) => entry.bytes,
    remark: (entry) => counted(entry.insns, "instruction") },
  { title: "stack", unit: "bytes", format: whole, of: (entry) => entry.stack, remark: () => "its own frame" },
  { title: "throughput", unit: "cycles", format: decimal, of: (entry) => entry.throughput, remark: EACH_ONCE },
  { title: "latency", unit: "cycles", format: decimal, of: (entry) => entry.latency, remark: EACH_ONCE },
];

const ONLY_RANKS =
  "The guessed counts of many loops multiply, so this only ranks. \u201circost run\u201d times a real run.";
/** @param {Figure} figure @param {Entry} entry */
const onlyRanks = (figure, entry) => figure === FIGURES[0] && Boolean(entry.only_ranks);

/**
 * A time per call that rests on assumptions is an estimate.
 * @param {Figure} figure @param {Entry | undefined} entry
 */
function textOf(figure, entry) {
  const value = entry && figure.of(entry);
  if (!entry || value === undefined) return "";
  if (onlyRanks(figure, entry)) return "not known";
  const isEstimate = figure === FIGURES[0] && entry.assumes.length > 0;
  return (isEstimate ? "~" : "") + figure.format(value) + (entry.unknown ? "+?" : "");
}

/** @param {Row} row */
export const whereOf = ({ module, first }) => placeName(first) || fileName(module);

/** The first that is shaded is the one to sort by. */
export function functionColumns() {
  const several = report.targets.length > 1;
  /** @type {import("format/page/table.js").Column<Row>[]} */
  const figures = report.targets.flatMap(({ key, column }) =>
    FIGURES.filter(({ chief }) => chief || !several).map((figure) => ({
      title: figure.title, group: several ? key : undefined, shaded: figure === FIGURES[0],
      value: ({ on: { [column]: entry } }) => entry && figure.of(entry),
      show: ({ on }) => textOf(figure, on[column]),
    })));
  /** @type {typeof figures} */
  const columns = [{ title: "function", kind: "name", value: (row) => row.name, show: labelOf }, ...figures];
  const isPlaced = report.files.length > 1 || report.rows.some(({ first }) => first.line);
  return isPlaced ? columns.concat({ title: "where", kind: "text", value: whereOf }) : columns;
}

/** @param {Row} row @param {Entry} entry the one on the chosen target */
export function figureCards(row, entry) {
  const entries = row.on.flatMap((each) => each ?? []);
  const cards = FIGURES.map((figure) => {
    if (onlyRanks(figure, entry)) return tile(figure.title, textOf(figure, entry), "", ONLY_RANKS);
    const having = entries.filter((each) => figure.of(each) !== undefined && !onlyRanks(figure, each));
    if (!having.length) return null;
    if (entries.length === 1) return tile(figure.title, textOf(figure, entry), figure.unit, figure.remark(entry));
    return figure.chief && card(figure.unit === "cycles" ? `cycles ${figure.title}` : figure.title,
      bars(having.map((each) => [each.target, figure.of(each) ?? 0, each === entry]), figure.format));
  });
  const assumed = entry.assumes.map((name) => closing.assumptions[name]);
  return element("div.figures", element("div.cards", cards),
    assumed.length > 0 && element("p.faint", `~ The time per call ${joined(assumed, "; ")}.`));
}
