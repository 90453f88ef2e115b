// The page of `ircost cost --memory`: flash, RAM and stack, and what takes them.
import { region } from "format/page/address.js";
import { choices, chosenAmong } from "format/page/controls.js";
import { element } from "format/page/dom.js";
import { leftOut, notes, showPage, tile } from "format/page/layout.js";
import { atLeast, counted, joined, labelOf, whole } from "format/page/words.js";
import { bytesOf, keptIn, objectSection, regionMap, REGIONS } from "report/cost/memory_page/regions.js";
import { errors, images } from "report/cost/memory_page/report.js";
import { stackSection } from "report/cost/memory_page/stack.js";

/** @typedef {import("report/cost/memory_page/report.js").Image} Image */

/** @param {string} title @param {import("report/cost/memory_page/report.js").Total} total @param {string} parts */
const totalTile = (title, { bytes, is_lower_bound }, parts) =>
  tile(title, atLeast(bytes, is_lower_bound || errors.length > 0), "bytes", parts);

/** @param {Image} image */
function totals(image) {
  const { objects, deepest } = image;
  const regions = REGIONS.map(({ key, title, sections }) => {
    const rest = image[key].bytes - bytesOf(keptIn(objects, sections));
    const parts = sections.map((section) => `${whole(bytesOf(keptIn(objects, [section])))} ${section}`);
    return totalTile(title, image[key], joined([...parts, rest > 0 && `${whole(rest)} other`], " + "));
  });
  const dropped = objects.filter((item) => item.dropped);
  return element("div.cards.totals", regions,
    totalTile("Stack", image.stack, joined(deepest.map((chain) => `${whole(chain.bytes)} ${labelOf(chain)}`), " + ")),
    dropped.length > 0 && tile("Dropped by the linker", whole(bytesOf(dropped)), "bytes",
                               `${counted(dropped.length, "object")} that no entry reaches`));
}

/** @param {Image} image */
const imageSections = (image) => [
  totals(image), notes("warning", image.caveats),
  element("div.split.maps", REGIONS.map((each) => regionMap(image, each))),
  element("div.split", objectSection(image), image.deepest.length > 0 && stackSection(image)),
];

const targets = images.map(({ target }) => target);
const { files, has_entries } = images[0];
showPage({
  title: `Memory of ${files.length === 1 ? files[0] : counted(files.length, "file")}`,
  subtitle: `on ${joined(targets)}, as the model predicts it ${has_entries ? "after" : "before"} linking`,
  controls: choices("Processor", "cpu", targets, { also: { flash: "", ram: "" } }),
},
notes("warning", leftOut(errors)),
region("div", ["cpu"], () => imageSections(images[chosenAmong("cpu", targets)])));
