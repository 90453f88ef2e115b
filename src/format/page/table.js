// A table that sorts, filters and lets a row be chosen. Of a long one, only the rows near the
// visible ones are in the document.
import { follow, go, setting } from "format/page/address.js";
import { shade } from "format/page/bars.js";
import { filterTest } from "format/page/controls.js";
import { button, element, fill, reveal, styled, withAttributes } from "format/page/dom.js";
import { makeTabStop, steer, stepInList } from "format/page/keys.js";
import { joined, largest, whole } from "format/page/words.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string | number | undefined} value by which it sorts
 * @property {import("format/page/words.js").Format} [format] of a number; whole by default
 * @property {(row: Row) => import("format/page/dom.js").Children} [show] in place of the value
 * @property {"name" | "text" | "chart"} [kind] a name takes the spare width; none for a number
 * @property {string} [group] a heading over it and its neighbours
 * @property {boolean} [shaded]
 */

/**
 * @template Row
 * @typedef {object} Plan
 * @property {string} noun for its rows, in the plural
 * @property {Column<Row>[]} columns
 * @property {Row[]} rows
 * @property {Column<Row>} sortedBy unless the address says otherwise
 * @property {boolean} [wraps] its names do; rows then differ in height, so all are in the document
 * @property {string} [sortKey] the setting that does; "sort" by default
 * @property {(row: Row) => string} [textOf] that the filter looks in
 * @property {{keys: string[], isChosen: (row: Row) => boolean, choose: (row: Row) => void}} [choice]
 */

const BATCH = 30; // rows; three batches are in the document
const inNaturalOrder = new Intl.Collator("en", { numeric: true }).compare;

/** @param {{group?: string, title: string}} column */
const nameOf = ({ group, title }) => joined([group, title], " ");

/** @template Row */
class Table {
  /** @param {Plan<Row>} plan */
  constructor(plan) {
    this.plan = plan;
    this.batch = plan.wraps ? plan.rows.length || 1 : BATCH;
    this.sortKey = plan.sortKey ?? "sort";
    this.most = plan.columns.map(({ shaded, value }) =>
      (shaded ? largest(plan.rows.map((row) => Number(value(row) ?? 0))) : 0));
    /** @type {Row[]} */
    this.sorted = [];
    /** @type {Row[]} those of them that pass the filter */
    this.rows = [];
    /** @type {HTMLElement[]} for the rows from `first` on */
    this.nodes = [];
    this.first = 0;
    this.titles = plan.columns.map((_, at) => this.title(at));
    this.body = element("tbody");
    this.message = withAttributes(element("p.empty"), { role: "status" });
    this.table = withAttributes(element("table", this.head(), this.body),
                                { role: "grid", "aria-label": plan.noun });
    this.node = element(plan.wraps ? "div.frame.table.wraps" : "div.frame.table", this.table, this.message);
    this.listen();
  }

  listen() {
    const { choice } = this.plan;
    steer(this.body, (key, index) => {
      const next = stepInList(key, index, this.rows.length);
      return next === undefined ? undefined : this.nodeOf(next);
    }, choice && ((index) => choice.choose(this.rows[index])));
    this.node.onscroll = () => {
      const { scrollTop, clientHeight, scrollHeight } = this.node;
      const first = this.firstAround(((scrollTop + clientHeight / 2) / scrollHeight) * this.rows.length);
      if (first !== this.first) this.draw(first);
    };
    follow(this.node, [this.sortKey], () => this.sort());
    follow(this.node, [this.sortKey, "filter"], () => this.filter());
    if (choice) follow(this.node, choice.keys, () => this.showChosen());
  }

  /** @param {string} tag @param {number} at @param {import("format/page/dom.js").Children} content */
  cell(tag, at, content) {
    const { columns } = this.plan;
    const startsGroup = at > 0 && columns[at].group !== columns[at - 1].group;
    return element(joined([tag, columns[at].kind, startsGroup && "starts"], "."), content);
  }

  /** @param {number} at */
  title(at) {
    const column = this.plan.columns[at];
    const sorts = button(column.title, () => {
      const { by, reversed } = this.order();
      go({ [this.sortKey]: (by === column && !reversed ? "-" : "") + nameOf(column) });
    });
    return this.cell("th", at, withAttributes(sorts, { "aria-label": nameOf(column) }));
  }

  head() {
    const groups = document.createElement("tr");
    this.plan.columns.forEach(({ group }, at, columns) => {
      if (at && group === columns[at - 1].group) groups.cells[groups.cells.length - 1].colSpan++;
      else groups.append(element(joined([group ? "th.group" : "td", at > 0 && "starts"], "."), group));
    });
    return element("thead", groups.textContent && groups, element("tr", this.titles));
  }

  // Numbers fall and words rise, unless the setting has a minus.
  order() {
    const wanted = setting(this.sortKey);
    const by = this.plan.columns.find((column) => nameOf(column) === wanted.replace(/^-/, ""));
    return { by: by ?? this.plan.sortedBy, reversed: Boolean(by) && wanted.startsWith("-") };
  }

  sort() {
    const { by, reversed } = this.order();
    const isText = by.kind === "name" || by.kind === "text";
    const sign = isText === reversed ? -1 : 1;
    const keyed = this.plan.rows.map((row) => ({ row, key: by.value(row) }));
    const known = keyed.filter(({ key }) => key !== undefined).sort((a, b) =>
      sign * (isText ? inNaturalOrder(`${a.key}`, `${b.key}`) : Number(a.key) - Number(b.key)));
    this.sorted = [...known, ...keyed.filter(({ key }) => key === undefined)].map(({ row }) => row);
    for (const title of this.titles) title.removeAttribute("aria-sort");
    this.titles[this.plan.columns.indexOf(by)].setAttribute("aria-sort", sign < 0 ? "descending" : "ascending");
  }

  filter() {
    const { textOf, noun } = this.plan;
    const passes = filterTest();
    this.rows = textOf ? this.sorted.filter((row) => passes(textOf(row))) : this.sorted;
    const none = this.sorted.length ? `No ${noun} match \u201c${setting("filter")}\u201d.` : `No ${noun}.`;
    fill(this.message, !this.rows.length && none);
    withAttributes(this.table, { "aria-rowcount": this.rows.length + 1 });
    this.draw(0);
    if (this.node.isConnected) this.node.scrollTop = 0;
  }

  /** @param {number} index */
  firstAround(index) {
    const last = Math.ceil(this.rows.length / this.batch) - 3;
    return Math.max(Math.min(Math.floor(index / this.batch) - 1, last), 0) * this.batch;
  }

  /** @param {number} index */
  nodeOf(index) {
    if (!this.nodes[index - this.first]) this.draw(this.firstAround(index));
    return this.nodes[index - this.first];
  }

  /** @param {Row} row @param {number} index */
  line(row, index) {
    const cells = this.plan.columns.map(({ value, show, format = whole, kind }, at) => {
      const content = value(row);
      const cell = this.cell("td", at, show ? show(row) : typeof content === "number" ? format(content) : content);
      if (kind === "name") cell.title = `${content}`;
      return shade(cell, Number(content), this.most[at]);
    });
    return withAttributes(element("tr", cells), { tabindex: -1, "data-index": index, "aria-rowindex": index + 2 });
  }

  /** @param {number} first */
  draw(first) {
    const focused = this.nodes.findIndex((node) => node === document.activeElement);
    const kept = focused < 0 ? -1 : this.first + focused - first;
    const spacer = (/** @type {number} */ rows) =>
      rows > 0 && withAttributes(styled(element("tr.spacer"), { "--rows": rows }), { "aria-hidden": true });
    this.first = first;
    this.nodes = this.rows.slice(first, first + 3 * this.batch).map((row, at) => this.line(row, first + at));
    this.body.replaceChildren(...[spacer(first), ...this.nodes, spacer(this.rows.length - first - this.nodes.length)]
      .flatMap((node) => node || []));
    makeTabStop(this.body, this.nodes[first && this.batch]);
    this.markChosen();
    this.nodes[kept]?.focus({ preventScroll: true });
  }

  markChosen() {
    const { choice } = this.plan;
    if (!choice) return;
    this.nodes.forEach((node, at) => {
      const isChosen = choice.isChosen(this.rows[this.first + at]);
      withAttributes(node, { "aria-selected": isChosen });
      if (isChosen && !this.body.contains(document.activeElement)) makeTabStop(this.body, node);
    });
  }

  showChosen() {
    this.markChosen();
    if (this.body.querySelector('[aria-selected="true"]:focus')) return; // it was chosen here
    const index = this.rows.findIndex((row) => this.plan.choice?.isChosen(row));
    if (index >= 0) queueMicrotask(() => reveal(this.node, this.nodeOf(index))); // once it is on the page
  }
}

/** @template Row @param {Plan<Row>} plan */
export const table = (plan) => new Table(plan).node;
