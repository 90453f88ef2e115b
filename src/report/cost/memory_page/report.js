// The data of the page of `cost --memory`, which report/cost/memory_html.c writes. Sizes are bytes.
import { blocksOf, dataOf } from "format/page/dom.js";

/**
 * @typedef {import("format/page/words.js").Named} Named
 * @typedef {{bytes: number, is_lower_bound: boolean}} Total
 * @typedef {Named & {file: string, section: string, bytes: number, dropped?: boolean}} Item
 * @typedef {Named & {bytes: number, indirect: boolean,
 *            kind: "frame" | "given" | "unknown" | "jumps" | "rest"}} Link
 * @typedef {Named & {bytes: number, entry_bytes: number, shortfall: string, links: Link[]}} Chain
 */

/**
 * The program on one target. The `deepest` chains, one above another, make up its stack.
 * @typedef {{target: string, files: string[], has_entries: boolean, flash: Total, ram: Total,
 *            stack: Total, caveats: string[], objects: Item[], deepest: Chain[], chains: Chain[],
 *            chain_count: number}} Image
 */

/** @type {Image[]} */
export const images = blocksOf("image").map(dataOf);
/** @type {{message: string}[]} */
export const errors = dataOf(blocksOf("closing")[0]).errors;
