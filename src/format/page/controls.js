// Controls that each keep one setting.
import { adjust, follow, go, setting } from "format/page/address.js";
import { button, element, withAttributes } from "format/page/dom.js";

/**
 * The place among the values of the one that a setting names.
 * @param {string} key @param {string[]} values
 */
export function chosenAmong(key, values, usual = 0) {
  const index = values.indexOf(setting(key));
  return index < 0 ? usual : index;
}

/**
 * One button for each value, unless there is no choice. `also` is set with each.
 * @param {string} label @param {string} key @param {string[]} values
 * @param {{usual?: number, also?: import("format/page/address.js").Settings}} options
 */
export function choices(label, key, values, { usual = 0, also = {} } = {}) {
  if (values.length < 2) return null;
  const buttons = values.map((value) =>
    withAttributes(button(value, () => go({ ...also, [key]: value })), { id: `${key}=${value}` }));
  const group = withAttributes(element("span.choices", buttons), { role: "group", "aria-label": label });
  return follow(group, [key], () => buttons.forEach((node, index) =>
    withAttributes(node, { "aria-pressed": index === chosenAmong(key, values, usual) })));
}

/**
 * What is typed into it at one go is one step of Back.
 * @param {string} label
 */
export function filterBox(label) {
  const box = document.createElement("input");
  withAttributes(box, { type: "search", id: "filter", placeholder: label, "aria-label": label,
                        autocapitalize: "off", autocomplete: "off", spellcheck: false });
  let typedAt = ""; // the address that the last key led to
  box.oninput = () => {
    (location.href === typedAt ? adjust : go)({ filter: box.value });
    typedAt = location.href;
  };
  box.onblur = () => (typedAt = "");
  return follow(box, ["filter"], () => {
    if (box.value !== setting("filter")) box.value = setting("filter");
  });
}

/** A test of whether a text has every word of the filter, in any case. */
export function filterTest() {
  const words = setting("filter").toLowerCase().split(" ").filter(Boolean);
  return (/** @type {string} */ text) => words.every((word) => text.toLowerCase().includes(word));
}
