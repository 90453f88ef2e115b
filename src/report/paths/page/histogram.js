// The paths by cost. The setting "bin" narrows the table to one bar.
import { follow, go, setting } from "format/page/address.js";
import { lengthOf } from "format/page/bars.js";
import { button, element, styled, withAttributes } from "format/page/dom.js";
import { card } from "format/page/layout.js";
import { counted, largest, whole } from "format/page/words.js";
import { ranked, report } from "report/paths/page/report.js";

const { start, step, counts } = report.histogram;
const thousandths = (/** @type {number} */ amount) => Math.round(1000 * amount);
const edge = (/** @type {number} */ bin) => (start + bin * step).toLocaleString("en-US");

/** @param {import("report/paths/page/report.js").Path} path */
export function isInBin({ costs }) {
  const bin = Math.floor((thousandths(costs[ranked]) - thousandths(start)) / thousandths(step));
  return !counts[parseInt(setting("bin"))] || `${Math.min(bin, counts.length - 1)}` === setting("bin");
}

export function histogram() {
  const columns = counts.map((count, bin) => {
    const bar = styled(element("i"), { height: lengthOf(count, 1.2 * largest(counts)) });
    const isChosen = () => setting("bin") === `${bin}`;
    const node = button([count > 0 && whole(count), bar], () => go({ bin: isChosen() ? "" : `${bin}` }));
    node.toggleAttribute("disabled", !count);
    withAttributes(node, { "aria-label": `${counted(count, "path")} from ${edge(bin)} to ${edge(bin + 1)}` });
    return follow(node, ["bin"], () => withAttributes(node, { "aria-pressed": isChosen() }));
  });
  const ticks = counts.length % 2 ? [0, counts.length] : [0, counts.length / 2, counts.length];
  return card(`Paths by ${report.ranked_by}; choose a bar to list only its own`,
    element("div.histogram", columns), element("div.axis", ticks.map((bin) => element("span", edge(bin)))));
}
