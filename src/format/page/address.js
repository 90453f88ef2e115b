// The view lives in the address, as in #function=parse&cpu=znver3. So a link holds it, and Back
// returns to it. Controls change settings, and each part of a page follows those that it shows.
import { element, fill } from "format/page/dom.js";

/** @typedef {Record<string, string>} Settings "" leaves one out */

const read = () => new URLSearchParams(location.hash.slice(1));
let view = read();
/** @type {Set<{node: HTMLElement, keys: string[], update: () => void}>} the outer ones first */
const followers = new Set();

/** @param {string} key */
export const setting = (key) => view.get(key) ?? "";

/** @param {URLSearchParams} next */
function show(next) {
  const last = view;
  const focused = document.activeElement;
  view = next;
  for (const follower of [...followers])
    if (!follower.node.isConnected) followers.delete(follower);
    else if (follower.keys.some((key) => last.get(key) !== next.get(key))) follower.update();
  // A control that has been drawn anew keeps the focus, if it has an id.
  if (focused?.id && !focused.isConnected)
    document.getElementById(focused.id)?.focus({ preventScroll: true });
}

addEventListener("hashchange", () => show(read()));

/** @param {Settings} change @param {"pushState" | "replaceState"} how */
function move(change, how) {
  const next = new URLSearchParams(view);
  for (const [key, value] of Object.entries(change))
    if (value) next.set(key, value);
    else next.delete(key);
  if (`${next}` === `${view}`) return;
  history[how](null, "", `#${next}`.replace(/%(2F|3A|40|7E)/g, decodeURIComponent));
  show(next);
}

/** @param {Settings} change */
export const go = (change) => move(change, "pushState");
/**
 * For a change too small to be a step of Back.
 * @param {Settings} change
 */
export const adjust = (change) => move(change, "replaceState");

/**
 * Updates now, and whenever one of the settings changes while the node is on the page.
 * @param {HTMLElement} node @param {string[]} keys @param {() => void} update
 */
export function follow(node, keys, update) {
  followers.add({ node, keys, update });
  update();
  return node;
}

/**
 * An element that is drawn anew at such a change.
 * @param {string} kind @param {string[]} keys
 * @param {() => import("format/page/dom.js").Children} draw
 */
export function region(kind, keys, draw) {
  const node = element(kind);
  return follow(node, keys, () => fill(node, draw()));
}

/**
 * Gives each item a key for links: its name, and a number from the second of one name on.
 * @template {{key: string}} Item
 * @param {Item[]} items
 */
export function indexByKey(items) {
  /** @type {Map<string, Item>} */
  const index = new Map();
  const copies = new Map();
  for (const item of items) {
    const name = item.key;
    while (index.has(item.key)) {
      copies.set(name, (copies.get(name) ?? 1) + 1);
      item.key = `${name}~${copies.get(name)}`;
    }
    index.set(item.key, item);
  }
  return index;
}
