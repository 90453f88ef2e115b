// Flash and RAM, by file and by object.
import { region } from "format/page/address.js";
import { stackedBar, swatch } from "format/page/bars.js";
import { choices, chosenAmong, filterBox } from "format/page/controls.js";
import { element } from "format/page/dom.js";
import { flameGraph } from "format/page/flame.js";
import { heading } from "format/page/layout.js";
import { table } from "format/page/table.js";
import { counted, fileName, labelOf, largest, percent, sum } from "format/page/words.js";

/** @typedef {import("report/cost/memory_page/report.js").Image} Image */
/** @typedef {import("report/cost/memory_page/report.js").Item} Item */
/** @typedef {{key: "flash" | "ram", title: string, sections: string[]}} Region */

/** @type {Region[]} */
export const REGIONS = [{ key: "flash", title: "Flash", sections: ["code", "rodata", "data"] },
                        { key: "ram", title: "RAM", sections: ["data", "bss"] }];

/** @param {Item[]} items */
export const bytesOf = (items) => sum(items.map(({ bytes }) => bytes));
/** @param {Item[]} items @param {string[]} sections */
export const keptIn = (items, sections) => items.filter((item) => !item.dropped && sections.includes(item.section));

/** @param {Image} image @param {Region} region */
function framesOf(image, { key, title, sections }) {
  const items = keptIn(image.objects, sections);
  const rest = image[key].bytes - bytesOf(items);
  /** @type {import("format/page/flame.js").Frame[]} */
  const frames = [{ name: title, amount: bytesOf(items) + Math.max(rest, 0), parent: -1, tone: "plain" }];
  const files = new Map();
  for (const { name, label, file, section, bytes } of items) {
    if (!files.has(file))
      files.set(file, frames.push({ name: file, label: fileName(file), amount: 0, parent: 0, tone: "plain" }) - 1);
    frames[files.get(file)].amount += bytes;
    frames.push({ name, label, amount: bytes, parent: files.get(file), tone: section });
  }
  if (rest > 0) frames.push({ name: "padding and other unnamed bytes", amount: rest, parent: 0, tone: "plain" });
  return frames;
}

/** @param {Image} image @param {Region} mapped */
export function regionMap(image, mapped) {
  const { key, title, sections } = mapped;
  const { bytes } = image[key];
  const legend = sections.map((section) => element("span", swatch(section), section));
  return bytes > 0 && element(`section.map.${key}`, heading(`${title} by file and object`, null, legend),
    flameGraph({ title, key, frames: framesOf(image, mapped),
                 describe: ({ amount }) => `${counted(amount, "byte")}, ${percent(amount, bytes)}` }));
}

/** @param {Item[]} rows */
function objectTable(rows) {
  const most = largest(rows.map(({ bytes }) => bytes));
  /** @type {import("format/page/table.js").Column<Item>[]} */
  const columns = [
    { title: "object", kind: "name", value: (item) => item.name, show: labelOf },
    { title: "bytes", value: (item) => item.bytes },
    { title: "size", kind: "chart", value: (item) => item.bytes,
      show: (item) => stackedBar([[item.section, item.bytes]], most) },
    { title: "section", kind: "text", value: (item) => item.section },
    { title: "file", kind: "text", value: (item) => fileName(item.file) },
  ];
  return table({ noun: "objects", columns, rows, sortedBy: columns[1], textOf: (item) => `${item.name} ${item.file}` });
}

/** @param {Image} image */
export function objectSection({ objects }) {
  const lists = new Map([["all", objects.filter((item) => !item.dropped)]]);
  for (const { title, sections } of REGIONS) lists.set(title, keptIn(objects, sections));
  if (objects.some((item) => item.dropped)) lists.set("dropped", objects.filter((item) => item.dropped));
  const names = [...lists.keys()];
  return element("section.objects",
    heading("Objects", null, [choices("Which objects", "objects", names), filterBox("Filter objects")]),
    region("div", ["objects"], () => objectTable([...lists.values()][chosenAmong("objects", names)])));
}
