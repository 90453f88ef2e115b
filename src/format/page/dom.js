// Elements, and the blocks of data. Text from a report only ever becomes a text node.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Child | Child[]} Children */

/**
 * Empty children are skipped.
 * @param {HTMLElement} node @param {Children[]} children
 */
export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat())
    if (child || child === 0) node.append(typeof child === "number" ? `${child}` : child);
  return node;
}

/**
 * Such as element("td.name", "text", child).
 * @param {string} kind @param {Children[]} children
 */
export function element(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  return children.length ? fill(node, ...children) : node;
}

/** @param {HTMLElement} node @param {Record<string, string | number | boolean>} attributes */
export function withAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, `${value}`);
  return node;
}

/** @param {HTMLElement} node @param {Record<string, string | number>} properties */
export function styled(node, properties) {
  for (const [name, value] of Object.entries(properties)) node.style.setProperty(name, `${value}`);
  return node;
}

/** @param {Children} label @param {() => void} action */
export function button(label, action, kind = "button") {
  const node = element(kind, label);
  node.onclick = action;
  return node;
}

/**
 * A button that reads as part of a sentence.
 * @param {Children} label @param {() => void} action
 */
export const link = (label, action) => button(label, action, "button.link");

/** @param {string} kind */
export const blocksOf = (kind) => [...document.querySelectorAll(`script.${kind}`)];
/** @param {Element} block */
export const dataOf = (block) => JSON.parse(block.textContent ?? "");

/**
 * The blocks that come straight after one.
 * @param {Element} block @param {number} count
 */
export const blocksAfter = (block, count) =>
  Array.from({ length: count }, () => (block = block.nextElementSibling ?? block));

/**
 * Scrolls the frame, and not the page, unless the node is in sight there.
 * @param {HTMLElement} frame @param {HTMLElement} node
 */
export function reveal(frame, node) {
  const HEADING = 24; // pixels that may lie over the top of the frame
  const outer = frame.getBoundingClientRect();
  const inner = node.getBoundingClientRect();
  if (inner.bottom < outer.top + HEADING || inner.top > outer.bottom - HEADING / 2)
    frame.scrollTop += inner.top - outer.top - outer.height / 3;
}
