// Code with numbers in its margin. Every row is in the document, so that the browser can find and
// copy it, and long lines wrap. Choosing a row makes its key the setting "at".
import { adjust, setting } from "format/page/address.js";
import { shade } from "format/page/bars.js";
import { element, reveal, styled, withAttributes } from "format/page/dom.js";
import { makeTabStop, steer, stepInList } from "format/page/keys.js";
import { joined, largest } from "format/page/words.js";

/**
 * @typedef {object} ListedRow
 * @property {string} text
 * @property {string} [key] which lets it be chosen
 * @property {string[]} [amounts]
 * @property {number} [number] of its line
 * @property {string} [kind] classes
 */

const CHUNK = 100; // rows that the browser lays out, or skips, together

export class Listing {
  /** @param {string} title @param {string[]} measures @param {ListedRow[]} rows */
  constructor(title, measures, rows) {
    this.rows = rows;
    this.measures = measures;
    this.numbered = rows.some((row) => row.number);
    this.nodes = rows.map((row, index) =>
      withAttributes(this.draw(row), { role: "option", tabindex: -1, "data-index": index }));
    this.body = withAttributes(element("div"), { role: "listbox", "aria-label": title });
    for (let first = 0; first < rows.length; first += CHUNK) {
      const chunk = this.nodes.slice(first, first + CHUNK);
      this.body.append(styled(element("div.chunk", chunk), { "--rows": chunk.length }));
    }
    this.node = element("div.frame.listing.code", this.draw({ kind: "titles", amounts: measures, text: title }),
                        this.body);
    // The widest number sets the width of each margin.
    measures.forEach((measure, at) => styled(this.node, {
      [`--width-${at + 1}`]: largest(rows.map((row) => row.amounts?.[at]?.length ?? 0).concat(measure.length)),
    }));
    styled(this.node, { "--digits": `${largest(rows.map((row) => row.number ?? 0))}`.length });
    makeTabStop(this.body, this.nodes[0]);
    steer(this.body, (key, index) => this.nodes[stepInList(key, index, rows.length) ?? -1], (index) => {
      const { key } = rows[index];
      if (key) adjust({ at: key === setting("at") ? "" : key });
    });
  }

  /** @param {ListedRow} row */
  draw({ text, amounts, number, kind }) {
    const indent = Math.max(text.search(/\S/), 0); // which the rest of a wrapped line keeps
    return element(joined(["div.row", kind], "."),
      this.measures.map((_, at) => element("span.amount", amounts?.[at])),
      this.numbered && element("span.number", number || ""),
      styled(element("span.text", text), { "--indent": indent }));
  }

  /**
   * A narrow window has room for this measure alone.
   * @param {number} measure @param {number[]} values of each row
   * @param {(index: number) => boolean} [isOutlier] which would leave the others pale if it set the scale
   */
  shade(measure, values, isOutlier) {
    const most = largest(values.filter((_, index) => !isOutlier?.(index))) || largest(values);
    this.nodes.forEach((node, index) => shade(node, values[index], most));
    this.node.dataset.measure = `${measure + 1}`;
  }

  /**
   * Brings the chosen row into sight, or else the first that is linked to the choice.
   * @param {(index: number) => boolean} [isLinked]
   */
  mark(isLinked) {
    for (const node of this.body.querySelectorAll("[aria-selected]")) node.removeAttribute("aria-selected");
    const linked = this.nodes.filter((node, index) => node.classList.toggle("linked", isLinked?.(index) ?? false));
    const chosen = this.nodes[this.rows.findIndex((row) => row.key === setting("at"))];
    chosen?.setAttribute("aria-selected", "true");
    this.reveal(chosen ?? linked[0]);
  }

  /** @param {HTMLElement | undefined} node */
  reveal(node) {
    makeTabStop(this.body, node);
    if (node) queueMicrotask(() => reveal(this.node, node)); // once it is on the page
  }
}
