// The parts that give each page its shape.
import { element, fill, withAttributes } from "format/page/dom.js";
import { counted, labelOf } from "format/page/words.js";

/** @typedef {import("format/page/dom.js").Children} Children */
/** @typedef {{verdict: "pass" | "fail" | "undecided" | null, exceeded: string[], undecided: string[]}} Verdicts */

const FIRST_NOTES = 4;
const OUTCOMES = { pass: "Within budget", fail: "Over budget", undecided: "Undecided" };

/** @param {{title: string, subtitle: string, controls?: Children}} head @param {Children[]} parts */
export function showPage({ title, subtitle, controls }, ...parts) {
  document.title = `${title} - ircost`;
  const header = element("header.toolbar", element("h1", title), element("span.faint", subtitle),
                         element("span.end", controls));
  const main = document.querySelector("main");
  if (main) fill(main, header, ...parts);
}

/** @param {Children} title @param {Children} [remark] @param {Children} [controls] */
export const heading = (title, remark, controls) =>
  element("div.toolbar.heading", element("h2", title), remark && element("span.faint", remark),
          controls && element("span.end", controls));

/**
 * The heading of a function, and under it its whole name if that is long.
 * @param {import("format/page/words.js").Named} named @param {Children} remark @param {Children} [controls]
 */
export const functionHeading = (named, remark, controls) => element("div",
  heading(element("span.code", labelOf(named)), remark, controls),
  named.label && element("details.whole", element("summary", "Its whole name"), element("p.code", named.name)));

/** @param {Children} title @param {Children[]} parts */
export const card = (title, ...parts) => element("div.card", element("p.title", title), ...parts);

/**
 * One large figure.
 * @param {string} title @param {Children} figure @param {Children} [unit] @param {Children} [remark]
 */
export const tile = (title, figure, unit, remark) =>
  card(title, element("p.figure", element("b", figure), " ", unit), remark && element("p.faint", remark));

/**
 * A long list shows its first few, and opens to the rest.
 * @param {string} kind @param {string[]} sentences
 */
export function notes(kind, sentences) {
  const list = (/** @type {string[]} */ some) => element("ul", some.map((text) => element("li", text)));
  const shown = sentences.length > FIRST_NOTES + 1 ? FIRST_NOTES : sentences.length;
  const rest = sentences.slice(shown);
  return shown > 0 && element(`div.notes.${kind}`, list(sentences.slice(0, shown)),
    rest.length > 0 && element("details", element("summary", counted(rest.length, "more note")), list(rest)));
}

/**
 * The files that could not be read.
 * @param {{message: string}[]} errors
 */
export const leftOut = (errors) => errors.map(({ message }) => `Left out: ${message}`);

/** @param {Verdicts} verdicts @param {string} [remark] */
export function verdictBanner({ verdict, exceeded, undecided }, remark) {
  const findings = [...exceeded, ...undecided.map((text) => (exceeded.length ? `Undecided: ${text}` : text))];
  return verdict && element(`section.verdict.${verdict}`, element("h2", OUTCOMES[verdict]),
                            notes("plain", findings), remark && element("p.faint", remark));
}

/** Where a page explains what is chosen. It stays in sight, and a screen reader says it. */
export const inspector = () => withAttributes(element("div.inspector"), { role: "status" });

/**
 * The row that was chosen stays in sight too.
 * @param {HTMLElement} node an inspector @param {Children} explanation
 */
export function inspect(node, explanation) {
  fill(node, explanation);
  const row = document.querySelector(".listing :focus");
  const hidden = row && explanation ? row.getBoundingClientRect().bottom - node.getBoundingClientRect().top : 0;
  if (hidden > 0) scrollBy(0, hidden + 8);
}
