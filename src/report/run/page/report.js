// The data of the page of `run`, which report/run/html.c writes. Times are cycles.
import { indexByKey, setting } from "format/page/address.js";
import { blocksAfter, blocksOf, dataOf } from "format/page/dom.js";
import { sum } from "format/page/words.js";

/**
 * `spent` has the cycles of each of the run's causes. Functions are named by their places in a timing.
 * @typedef {import("format/page/words.js").Named} Named
 * @typedef {{spent: number[], count: number, file?: string, line?: number}} Share
 * @typedef {Share & Named & {key: string, inclusive: number, code: Element}} Called
 * @typedef {Share & {function: number, header: string}} Loop
 * @typedef {Share & Named & {priced: boolean}} Routine
 * @typedef {[parent: number, calledOrName: number | string, inclusive: number, self: number, calls: number]} Stack
 * @typedef {{target: string, spent: number[], insns: number, stack: number, stack_is_lower_bound: boolean,
 *            timed_percent: number, error: number, threads: number, functions: Called[], loops: Loop[],
 *            routines: Routine[], stacks: Stack[], byKey: Map<string, Called>}} Timing
 */

/**
 * A function's block. Each `line` is a place in its excerpt.
 * @typedef {import("format/page/excerpt.js").Excerpt & {own: {line: number, spent: number[]}[],
 *            calls: {line: number, callee: number, count: number, inclusive: number}[]}} Code
 */

/**
 * @type {import("format/page/layout.js").Verdicts & {file: string, arguments: string[], region: string[],
 *         has_markers: boolean, interpreted: string, completed: boolean, ending: string,
 *         caveats: string[], causes: {name: string, text: string}[]}}
 */
export const run = dataOf(blocksOf("run")[0]);

/** @type {Timing[]} */
export const timings = blocksOf("timing").map((block) => {
  /** @type {Timing} */
  const timing = dataOf(block);
  blocksAfter(block, timing.functions.length).forEach((code, at) =>
    Object.assign(timing.functions[at], { code, key: timing.functions[at].name }));
  return { ...timing, byKey: indexByKey(timing.functions) };
});

/** Its place among the causes; -1 for all. */
export const chosenCause = () => run.causes.findIndex(({ name }) => name === setting("cause"));
/**
 * The cycles of the chosen cause.
 * @param {number[]} spent
 */
export const cyclesOf = (spent) => spent[chosenCause()] ?? sum(spent);
