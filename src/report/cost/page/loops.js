// A function's loops, and what holds the chosen one to its cycles.
import { go, region, setting } from "format/page/address.js";
import { bars } from "format/page/bars.js";
import { element, link } from "format/page/dom.js";
import { heading } from "format/page/layout.js";
import { table } from "format/page/table.js";
import { counted, decimal, joined, largest, percent } from "format/page/words.js";
import { linkTo } from "report/cost/page/explain.js";
import { closing } from "report/cost/page/report.js";

/** @typedef {import("report/cost/page/body.js").Body} Body */
/** @typedef {import("format/page/bars.js").Bar} Bar */
/** @typedef {import("report/cost/page/report.js").Loop & {start: string, place?: string}} Loop */

const BUSIEST_PORTS = 5;
/** @type {Record<string, string>} */
const BOUNDS = { issue: "the width of issue", port: "its busiest ports", chain: "a chain of dependences",
                 schedule: "stalls in its schedule" };

/** @param {string} kind @param {string} title @param {HTMLElement} content */
const part = (kind, title, content) => element(kind, element("p.title", title), content);
/** @param {string} header */
const linkToLoop = (header) => link(`%${header}`, () => go({ loop: header }));

/** @param {Loop} loop @param {Loop} longest */
function partsChart(loop, longest) {
  /** @type {Bar[]} */
  const inner = loop.inner_loops.map(({ header, cycles }) => [linkToLoop(header), cycles]);
  inner.sort((a, b) => b[1] - a[1])[0][2] = longest !== loop;
  return part("div.scrolls.sum", "The parts of an iteration",
              bars([["own code", loop.own_cycles, longest === loop], ...inner], decimal, loop.cycles_per_iteration));
}

/**
 * The largest bar is the bound. What the cycles have beyond it is the branch back.
 * @param {Loop} loop @param {number} cycles of the code that its bounds describe
 */
function boundsChart({ bounds, bound }, cycles) {
  const times = bound === "schedule" ? { ...bounds, schedule: cycles } : bounds;
  /** @type {Bar[]} */
  const entries = Object.entries(times).map(([name, time]) => [name, time, name === bound]);
  const beyond = cycles - largest(Object.values(times));
  if (beyond >= 0.005) entries.push(["+ branch back", beyond, true]);
  return part("div.bounds", "Lower bounds", bars(entries, decimal, cycles));
}

/** @param {Loop} loop @param {number} cycles */
function portsChart({ port_pressure, port }, cycles) {
  /** @type {Bar[]} */
  const ports = Object.entries(port_pressure).sort((a, b) => b[1] - a[1]).slice(0, BUSIEST_PORTS)
    .map(([name, time]) => [name, time, port?.split("+").includes(name)]);
  return ports.length > 0 && part("div", "Busiest ports", bars(ports, decimal, cycles));
}

/** @param {Loop} loop */
const chainChart = ({ chain, bound }) => chain.length > 0 &&
  part("div.scrolls.wide", "The longest chain from one iteration to the next",
    element(bound === "chain" ? "ol.chain.code.binds" : "ol.chain.code",
            chain.map(({ index, text }) => element("li", linkTo(text, `${index}`)))));

/** @param {Loop} loop @param {Loop} longest */
function loopSentence(loop, longest) {
  const own = `own code takes ${decimal(longest.own_cycles)} cycles`;
  const inside = longest === loop ? [`. Its ${own}`]
    : [". Its longest part is loop ", linkToLoop(longest.header),
       `, which ${percent(loop.entered_percent ?? 0, 100)} of them enter and whose ${own}`];
  return element("p.lead",
    "Loop ", linkTo(`%${loop.header}`, loop.start), loop.place && [" at ", linkTo(loop.place, loop.place)],
    " takes ", element("b", `${decimal(loop.cycles_per_iteration)} cycles`), " an iteration",
    loop.inner_loops.length > 0 && inside, ", bound by ", element("b", BOUNDS[loop.bound]), ".");
}

/** @param {Loop} loop */
const loopRemarks = ({ elements_per_iteration: elements, cycles_per_element, stall_cycles, has_calls, marks }) => [
  elements > 1 && `An iteration does ${elements} elements, at ${decimal(cycles_per_element)} cycles each.`,
  !!stall_cycles && `Stalls add ${decimal(stall_cycles)} cycles: taken branches, loads, spills and waits for flash.`,
  has_calls && "What it calls comes on top.",
  ...marks.map((mark) => `It ${closing.marks[mark]}.`),
];

/** @param {Loop} loop @param {Loop} longest the one that its bounds describe */
const loopCard = (loop, longest) => element("div.card.loop",
  loopSentence(loop, longest), element("p.faint", joined(loopRemarks(loop), " ")),
  element("div.charts", loop.inner_loops.length > 0 && partsChart(loop, longest),
          boundsChart(loop, longest.own_cycles), portsChart(loop, longest.own_cycles), chainChart(loop)));

/** @param {Loop[]} loops @param {() => Loop} chosen */
function loopTable(loops, chosen) {
  /** @type {import("format/page/table.js").Column<Loop>[]} */
  const columns = [
    { title: "loop", kind: "name", value: (loop) => `${loop.place ?? ""} %${loop.header}`.trim() },
    { title: "cycles", format: decimal, shaded: true, value: (loop) => loop.cycles_per_iteration },
    { title: "bound", kind: "text", value: (loop) => loop.bound },
  ];
  return table({
    noun: "loops", columns, rows: loops, sortedBy: columns[1], sortKey: "sort-loops",
    choice: { keys: ["loop"], isChosen: (loop) => loop === chosen(), choose: ({ header }) => go({ loop: header }) },
  });
}

/** @param {Body} body */
export function loopSection({ entry, code, lines }) {
  const loops = entry.loops.map((loop, at) =>
    ({ ...loop, start: `${code.loops[at][0]}`, place: lines[code.loops[at][1][0]]?.key }));
  const named = (/** @type {string | undefined} */ name) => loops.find(({ header }) => header === name);
  const chosen = () => named(setting("loop")) ?? named(entry.hot_loop) ?? loops[0];
  if (!loops.length) return null;
  const card = region("div", ["loop"], () => loopCard(chosen(), named(chosen().bound_in) ?? chosen()));
  if (loops.length === 1) return card;
  return element("section", heading(counted(loops.length, "loop")),
                 element("div.split.loops", loopTable(loops, chosen), card));
}
