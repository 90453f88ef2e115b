// The data of the page of `klee`, `paths` and `counts`, which report/paths/html.c writes.
import { blocksOf, dataOf } from "format/page/dom.js";
import { decimal, whole } from "format/page/words.js";

/**
 * Its `costs` are in the order of the report's metrics.
 * @typedef {{id: string, status: string, reason: string, inputs: string, source: string, costs: number[]}} Path
 * @typedef {[place: string, inFunction: string, source: string]} Place
 */

/**
 * More on one path. Paths and places go by their numbers. If the paths could be replayed, each has
 * its cycles by cause, and says where the one before it and it part; see timing/trace.h.
 * @typedef {{path: number, lines: [place: number, amount: number][], spent?: number[],
 *            shared_blocks?: number, parting?: [branch: number, lastGoesTo: number, goesTo: number]}} Detail
 */

/**
 * @type {{file: string, target: string, has_all: boolean, ranked_by: string, line_metric: string,
 *         metrics: string[], causes: {name: string, text: string}[], answer: string[], warnings: string[],
 *         pair: number[], histogram: {start: number, step: number, counts: number[]}, paths: Path[],
 *         details: Detail[], places: Place[]}}
 */
export const report = dataOf(blocksOf("paths")[0]);
export const ranked = report.metrics.indexOf(report.ranked_by);
/** The place of each path among the details, if it has one. */
export const detailed = new Map(report.details.map(({ path }, at) => [report.paths[path], at]));

/** @param {string} metric */
export const formatOf = (metric) => (metric === "insns" || metric === "steps" ? whole : decimal);
