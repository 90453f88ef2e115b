// Cycles by cause. Choosing a cause narrows the tables and the source to it.
import { follow, go, setting } from "format/page/address.js";
import { stackedBar, swatch } from "format/page/bars.js";
import { button, element, withAttributes } from "format/page/dom.js";
import { heading } from "format/page/layout.js";
import { largest, percent, sum, whole } from "format/page/words.js";
import { run } from "report/run/page/report.js";

/** @param {number[]} spent */
export const chiefCause = (spent) => run.causes[Math.max(spent.indexOf(largest(spent)), 0)];

/**
 * Those that have a cycle, the largest first.
 * @param {number[]} spent
 */
export const causesOf = (spent) => run.causes.map((cause, at) => ({ ...cause, cycles: spent[at] }))
  .filter(({ cycles }) => cycles >= 0.5).sort((a, b) => b.cycles - a.cycles);

/** @param {number[]} spent */
export const causeBar = (spent, most = sum(spent)) =>
  stackedBar(causesOf(spent).map(({ name, cycles }) => [name, cycles]), most);

/** @param {number[]} spent */
export function causeSection(spent) {
  const buttons = causesOf(spent).map(({ name, text, cycles }) => {
    const node = button([element("span", swatch(name), element("b", name), ` ${percent(cycles, sum(spent))}`,
                                 element("span.faint", ` ${whole(cycles)}`)), element("span.faint", text)],
                        () => go({ cause: setting("cause") === name ? "" : name, function: "", at: "" }));
    return follow(node, ["cause"], () => withAttributes(node, { "aria-pressed": setting("cause") === name }));
  });
  return element("section.causes", heading("Cycles by cause", "choose one to see where it arises"),
                 causeBar(spent), element("div.legend", buttons));
}
