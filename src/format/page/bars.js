// Amounts as lengths and as shades.
import { element, styled } from "format/page/dom.js";
import { largest } from "format/page/words.js";

/** @typedef {[label: import("format/page/dom.js").Child, value: number, marked?: boolean]} Bar */

/**
 * The square root keeps small costs visible beside one large one.
 * @param {HTMLElement} node @param {number} value @param {number} most
 */
export function shade(node, value, most) {
  if (value > 0 && most > 0) return styled(node, { "--heat": Math.sqrt(Math.min(value / most, 1)).toFixed(2) });
  node.style.removeProperty("--heat");
  return node;
}

/** @param {number} value @param {number} most */
export const lengthOf = (value, most) => `${most ? (100 * Math.abs(value)) / most : 0}%`;

/** @param {number} value @param {number} most */
export const bar = (value, most, kind = "i") =>
  element("span.track", styled(element(kind), { width: lengthOf(value, most) }));

/**
 * The class that colours a change in cost.
 * @param {number} change
 */
export const trendOf = (change) => (change > 0 ? "grew" : change < 0 ? "shrank" : "same");

/** @param {number} change @param {number} most */
export const changeBar = (change, most) => bar(change, most, `i.${trendOf(change)}`);

/** @param {Bar[]} entries @param {import("format/page/words.js").Format} format */
export const bars = (entries, format, most = largest(entries.map((entry) => entry[1]))) =>
  element("div.bars", entries.flatMap(([label, value, marked]) =>
    [element("span", label), bar(value, most, marked ? "i.marked" : "i"), element("b", format(value))]));

/**
 * Colours a node. A tone is a cause of cycles or a section of memory, as in theme.css.
 * @param {HTMLElement} node @param {string} tone
 */
export const toned = (node, tone) => styled(node, { "--tone": `var(--${tone})` });

/** @param {string} tone */
export const swatch = (tone) => toned(element("i.swatch"), tone);

/**
 * One bar of several parts.
 * @param {[tone: string, value: number][]} parts @param {number} most
 */
export const stackedBar = (parts, most) =>
  element("span.track", parts.filter(([, value]) => value > 0).map(([tone, value]) =>
    toned(styled(element("i"), { width: lengthOf(value, most) }), tone)));
