// One function's source, shaded by cycles.
import { follow, go, setting } from "format/page/address.js";
import { swatch } from "format/page/bars.js";
import { dataOf, element, link } from "format/page/dom.js";
import { linesOf, sourceRows } from "format/page/excerpt.js";
import { functionHeading, inspect, inspector } from "format/page/layout.js";
import { Listing } from "format/page/listing.js";
import { counted, fileName, labelOf, largest, percent, sum, whole } from "format/page/words.js";
import { causesOf } from "report/run/page/causes.js";
import { chosenCause, cyclesOf, run } from "report/run/page/report.js";

/** @typedef {import("report/run/page/report.js").Code} Code */
/** @typedef {import("report/run/page/report.js").Timing} Timing */
/** @typedef {{spent: number[], calls: Code["calls"]}} Account of one line */

/** @param {Code} code @returns {Account[]} */
function accountsOf(code) {
  /** @type {Account[]} */
  const accounts = code.lines.map(() => ({ spent: run.causes.map(() => 0), calls: [] }));
  for (const { line, spent } of code.own) spent.forEach((cycles, at) => (accounts[line].spent[at] += cycles));
  for (const call of code.calls) accounts[call.line].calls.push(call);
  return accounts;
}

/** @param {Timing} timing @param {string} place @param {Account} account */
const explain = ({ functions, spent: all }, place, { spent, calls }) => [
  element("p", element("b.code", place),
          ` takes ${whole(sum(spent))} cycles, ${percent(sum(spent), sum(all))} of the run.`),
  element("p.parts", causesOf(spent).map(({ name, cycles }) =>
    element("span", swatch(name), `${name} ${whole(cycles)}`))),
  ...calls.filter(({ callee }) => callee >= 0).map(({ callee, count, inclusive }) => {
    const opens = link(labelOf(functions[callee]), () => go({ function: functions[callee].key, at: "" }));
    return element("p", `${counted(count, "call")} to `, opens, `: ${whole(inclusive)} cycles`);
  }),
];

/** @param {Timing} timing @param {import("report/run/page/report.js").Called} called */
export function sourceSection(timing, called) {
  /** @type {Code} */
  const code = dataOf(called.code);
  const lines = linesOf(code);
  const accounts = accountsOf(code);
  const amount = (/** @type {number} */ cycles) => (cycles >= 0.5 ? whole(cycles) : "");
  const hasCalls = code.calls.length > 0 && chosenCause() < 0;
  const rows = sourceRows(code, lines, ({ index }) => {
    const { spent, calls } = accounts[index];
    const amounts = [amount(cyclesOf(spent)), hasCalls ? amount(sum(calls.map(({ inclusive }) => inclusive))) : ""];
    return { amounts, kind: amounts.some(Boolean) ? "" : "free" };
  });
  const listing = new Listing(called.file ? fileName(called.file) : "blocks; compile with -g for lines",
                              hasCalls ? ["cycles", "in calls"] : ["cycles"], rows);
  const cycles = rows.map(({ line }) => (line ? cyclesOf(accounts[line.index].spent) : 0));
  listing.shade(0, cycles);
  listing.reveal(listing.nodes[cycles.indexOf(largest(cycles))]);
  const explanation = inspector();
  const section = element("div", functionHeading(called, "choose a line for its causes and calls"),
                          listing.node, explanation);
  return follow(section, ["at"], () => {
    const line = lines.find(({ key }) => key === setting("at"));
    listing.mark();
    inspect(explanation, line && explain(timing, line.key, accounts[line.index]));
  });
}
