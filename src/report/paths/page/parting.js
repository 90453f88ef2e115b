// Where two paths part.
import { element } from "format/page/dom.js";
import { card } from "format/page/layout.js";
import { counted } from "format/page/words.js";
import { detailed, report } from "report/paths/page/report.js";

/** @typedef {import("report/paths/page/report.js").Path} Path */

/**
 * Two paths part where the neighbours between them that share least do. The first such pair tells
 * where the earlier path goes on, and the last where the later one does.
 * @param {number} a @param {number} b their places among the details
 */
function partingOf(a, b) {
  const between = report.details.slice(Math.min(a, b) + 1, Math.max(a, b) + 1);
  const shared = Math.min(...between.map((detail) => detail.shared_blocks ?? 0));
  const forks = between.filter((detail) => detail.shared_blocks === shared);
  const [first, last] = [forks[0]?.parting, forks[forks.length - 1]?.parting];
  if (!first || !last) return { shared };
  return { shared, branch: first[0], next: a < b ? [first[1], last[2]] : [last[2], first[1]] };
}

/** @param {string} words @param {number} number */
function placeRow(words, number) {
  const [place, , source] = report.places[number];
  return element("li", element("span.faint", words), element("b.code", place), element("span.code", source.trim()));
}

/** @param {Path[]} pair both of which have details */
export function partingCard(pair) {
  const [a, b] = pair.map((path) => detailed.get(path) ?? 0);
  const { shared, branch, next } = partingOf(a, b);
  if (!shared) return null;
  const blocks = counted(shared, "block");
  if (!next)
    return card("Where they part", element("p", `Nowhere: they take the same branches, in the ${blocks} compared.`));
  return card(`Where they part, after ${blocks} in common`,
    element("ol.parting", placeRow("They part at", branch),
            next[0] !== next[1] && pair.map(({ id }, side) => placeRow(`${id} goes on at`, next[side]))));
}
