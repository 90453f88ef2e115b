// A flame graph, with its root on top: each frame is as wide as its amount, and lies under the
// one that it is a part of. Choosing a frame widens it to the whole graph.
import { follow, go, setting } from "format/page/address.js";
import { lengthOf, toned } from "format/page/bars.js";
import { filterTest } from "format/page/controls.js";
import { element, fill, link, styled, withAttributes } from "format/page/dom.js";
import { makeTabStop, steer } from "format/page/keys.js";
import { labelOf } from "format/page/words.js";

/**
 * @typedef {object} Frame
 * @property {string} name
 * @property {number} amount
 * @property {number} parent which comes before it; -1 for the first
 * @property {string} tone
 * @property {string} [label] shorter than the name
 * @property {import("format/page/address.js").Settings} [settings] that choosing it makes
 */

/** @typedef {{index: number, depth: number, left: number, width: number}} Box in shares of the width */

const NARROWEST = 1 / 600; // of the width, for a frame to be drawn
const TRUNK = 0.9; // of the width; a frame so wide tells little
const LEAST_LABEL = 30; // pixels

/** @param {Frame[]} frames @returns {number[][]} of each, the largest first */
function childrenOf(frames) {
  /** @type {number[][]} */
  const children = frames.map(() => []);
  frames.forEach(({ parent }, index) => children[parent]?.push(index));
  return children.map((some) => some.sort((a, b) => frames[b].amount - frames[a].amount));
}

/**
 * The boxes, each before its parts; and for each frame, one sliver for its parts that are too narrow.
 * @param {Frame[]} frames @param {number[][]} children @param {number} widened
 */
function layOut(frames, children, widened) {
  const line = [];
  for (let index = widened; index >= 0; index = frames[index].parent) line.unshift(index);
  /** @type {Box[]} */
  const boxes = line.map((index, depth) => ({ index, depth, left: 0, width: 1 }));
  /** @type {Box[]} */
  const slivers = [];
  /** @param {Box} parent */
  const addChildren = ({ index, depth, left }) => {
    let rest = 0;
    for (const child of children[index]) {
      const box = { index: child, depth: depth + 1, left, width: frames[child].amount / frames[widened].amount };
      if (box.width >= NARROWEST) {
        boxes.push(box);
        addChildren(box);
        left += box.width;
      } else {
        rest += box.width;
      }
    }
    if (rest >= NARROWEST) slivers.push({ index, depth: depth + 1, left, width: rest });
  };
  addChildren(boxes[boxes.length - 1]);
  return { boxes, slivers };
}

/** @param {HTMLElement} node @param {Box} box */
const placed = (node, { depth, left, width }) =>
  styled(node, { "--depth": depth, left: lengthOf(left, 1), width: lengthOf(width, 1) });

/**
 * The box that a key leads to: up to the parent, down to the largest part, or along the row.
 * @param {Box[]} boxes each before its parts @param {number} at @param {string} key
 */
function stepInGraph(boxes, at, key) {
  const { depth } = boxes[at];
  const [step, wanted] = { ArrowUp: [-1, depth - 1], ArrowLeft: [-1, depth], ArrowRight: [1, depth] }[key] ?? [];
  if (key === "Home") return 0;
  if (key === "ArrowDown") return boxes[at + 1]?.depth > depth ? at + 1 : at;
  if (!step) return -1;
  for (let next = at + step; boxes[next]; next += step) if (boxes[next].depth === wanted) return next;
  return at;
}

/**
 * @template {Frame} Part
 * @param {{title: string, key: string, frames: Part[], describe: (frame: Part) => string}} plan
 */
export function flameGraph({ title, key, frames, describe }) {
  const children = childrenOf(frames);
  const graph = withAttributes(element("div.graph"), { role: "tree", "aria-label": title });
  const view = element("div.view", graph);
  const told = element("span");
  const reset = link("Show all", () => {
    go({ [key]: "" });
    nodes[0].focus({ preventScroll: true });
  });
  /** @type {Box[]} */
  let boxes = [];
  /** @type {HTMLElement[]} */
  let nodes = [];
  const widened = () => (frames[Number(setting(key))] ? Number(setting(key)) : 0);
  const tell = (/** @type {Part} */ frame) => fill(told, describe(frame), ": ", element("b.code", frame.name));

  /** @param {Box} box @param {number} at */
  function draw(box, at) {
    const { index, depth, width } = box;
    const frame = frames[index];
    const node = toned(element("div.box", width * innerWidth > LEAST_LABEL && labelOf(frame)), frame.tone);
    node.onpointerenter = node.onfocus = () => tell(frame);
    withAttributes(node, {
      id: `${key}=${index}`, role: "treeitem", tabindex: -1, "data-index": at, "aria-level": depth + 1,
      "aria-label": `${frame.name}: ${describe(frame)}`, "aria-selected": index === widened(),
    });
    return placed(node, box);
  }

  steer(graph, (pressed, at) => nodes[stepInGraph(boxes, at, pressed)], (at) => {
    const { index } = boxes[at];
    go({ ...frames[index].settings, [key]: index ? `${index}` : "" });
  });
  graph.onpointerleave = () => tell(frames[widened()]);
  const figure = element("figure.flame", view, element("figcaption", reset, told));
  let rows = 0; // never fewer than before, so that what is below it stays put
  follow(figure, [key], () => {
    const laid = layOut(frames, children, widened());
    boxes = laid.boxes;
    nodes = boxes.map(draw);
    rows = [...boxes, ...laid.slivers].reduce((most, { depth }) => Math.max(most, depth + 1), rows);
    styled(fill(graph, nodes, laid.slivers.map((box) => placed(element("div.sliver"), box))), { "--rows": rows });
    const chosen = boxes.findIndex(({ index }) => index === widened());
    makeTabStop(graph, nodes[chosen]);
    tell(frames[widened()]);
    reset.hidden = !widened();
    // A deep graph is scrolled to where it branches, once it is on the page.
    const last = chosen || boxes.filter(({ width }) => width > TRUNK).length - 1;
    queueMicrotask(() => (view.scrollTop = nodes[Math.max(last - 3, 0)].offsetTop));
  });
  return follow(figure, [key, "filter"], () => {
    const passes = filterTest();
    nodes.forEach((node, at) => node.classList.toggle("dim", !passes(frames[boxes[at].index].name)));
  });
}
