// The deepest stack, frame by frame, and that beneath each entry.
import { go, indexByKey, region, setting } from "format/page/address.js";
import { lengthOf } from "format/page/bars.js";
import { element, styled } from "format/page/dom.js";
import { heading } from "format/page/layout.js";
import { table } from "format/page/table.js";
import { atLeast, joined, labelOf, whole } from "format/page/words.js";

/** @typedef {import("report/cost/memory_page/report.js").Chain} Chain */
/** @typedef {{key: string, name: string, bytes: number, chains: Chain[]}} Stack */

const REMARKS = { frame: "", given: "as given", unknown: "no code here", jumps: "leaves by a jump",
                  rest: "and all that it calls" };

/** @param {Stack} stack */
function frameList({ chains, bytes: depth }) {
  let below = 0;
  /** @param {string} kind @param {string} name @param {string} remark @param {number} bytes */
  const frame = (kind, name, remark, bytes, amount = whole(bytes)) => {
    const bar = styled(element("i"), { "margin-left": lengthOf(below, depth), width: lengthOf(bytes, depth) });
    below += bytes;
    return element(kind, element("span", element("span.code", name), remark && element("span.faint", ` ${remark}`)),
                   element("b", amount), element("span.track", bar));
  };
  return element("ol.frames", chains.flatMap(({ entry_bytes, links }) => [
    entry_bytes > 0 && frame("li.interrupt", "interrupt", "pushed by the processor", entry_bytes),
    ...links.map(({ bytes, kind, indirect, ...named }) =>
      frame("li", labelOf(named), joined([indirect && "through a pointer", REMARKS[kind]]), bytes,
            kind === "unknown" ? "?" : undefined)),
  ]));
}

/** @param {Stack} stack */
const depthText = ({ bytes, chains }) => atLeast(bytes, chains.some(({ shortfall }) => shortfall));

/** @param {Stack} stack */
const stackCard = (stack) => element("div.card",
  element("p.lead", element("b", `${depthText(stack)} bytes`), " for ", stack.name), frameList(stack),
  stack.chains.map(({ shortfall }) => shortfall && element("p.faint", `A lower bound: ${shortfall}.`)));

/** @param {import("report/cost/memory_page/report.js").Image} image */
export function stackSection({ stack: total, deepest, chains, chain_count }) {
  /** @type {Stack[]} */
  const stacks = chains.map((chain) =>
    ({ key: chain.name, name: labelOf(chain), bytes: chain.bytes, chains: [chain] }));
  stacks.unshift({ key: "", name: "the whole program", bytes: total.bytes, chains: deepest });
  const byKey = indexByKey(stacks);
  const chosen = () => byKey.get(setting("stack")) ?? stacks[0];
  /** @type {import("format/page/table.js").Column<Stack>[]} */
  const columns = [{ title: "stack of", kind: "name", value: (stack) => stack.name },
                   { title: "bytes", shaded: true, value: (stack) => stack.bytes, show: depthText }];
  return element("section.stack",
    heading("The deepest stack", chain_count > chains.length && `${chains.length} of ${whole(chain_count)} chains`),
    region("div", ["stack"], () => stackCard(chosen())),
    stacks.length > 2 && table({
      noun: "chains", columns, rows: stacks, sortedBy: columns[1], sortKey: "sort-chains",
      choice: { keys: ["stack"], isChosen: (stack) => stack === chosen(), choose: ({ key }) => go({ stack: key }) },
    }));
}
