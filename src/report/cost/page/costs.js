// Costs, and how sure they are.
import { decimal, whole } from "format/page/words.js";

/** @typedef {import("report/cost/page/report.js").Cost} Cost */

/** @type {Record<string, string>} from the surest down */
export const SOURCES = {
  measured: "timed on the processor",
  scheduled: "from the back end and its scheduling model",
  documented: "from the processor's manual",
  composed: "put together from other rows",
  estimated: "a stated default or a fitted rate",
  unknown: "it has no price, and counts as nothing",
  unsupported: "the back end refuses it, so it counts as nothing",
};
const RANKS = Object.keys(SOURCES);

/** Those in the margin of a listing; `at` is the place in a cost. */
export const MEASURES = [
  { name: "throughput", title: "thru", at: 3, format: decimal },
  { name: "latency", title: "lat", at: 2, format: decimal },
  { name: "bytes", title: "bytes", at: 1, format: whole },
];

/** @param {Cost[]} costs @returns {Cost} */
export const totalOf = (costs) => costs.reduce((a, b) =>
  [a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3], RANKS.indexOf(b[4]) > RANKS.indexOf(a[4]) ? b[4] : a[4]],
[0, 0, 0, 0, RANKS[0]]);

/** @param {Cost} cost */
export const isUnpriced = (cost) => RANKS.indexOf(cost[4]) > RANKS.indexOf("estimated");
/** @param {Cost} cost */
export const isFree = (cost) => !isUnpriced(cost) && !cost.slice(0, 4).some(Boolean);

/**
 * An estimate has a tilde. What lacks a price has a question mark, and is left out of a sum.
 * @param {Cost} cost
 */
export function marginOf(cost) {
  const isEstimate = cost[4] === "estimated";
  const amounts = MEASURES.map(({ at, format }) => {
    const amount = cost[at] ? format(Number(cost[at])) : "";
    return isUnpriced(cost) ? `${amount && `${amount}+`}?` : amount && (isEstimate ? "~" : "") + amount;
  });
  return { amounts, kind: isFree(cost) ? "free" : isEstimate || isUnpriced(cost) ? "estimate" : "" };
}
