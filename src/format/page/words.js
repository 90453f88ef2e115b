// Numbers and names, as every page spells them.

/** @typedef {(value: number) => string} Format */
/** @typedef {{name: string, label?: string}} Named as html_put_name() writes it */

/** @param {number} least @param {number} most @returns {Format} */
const withDecimals = (least, most) =>
  new Intl.NumberFormat("en-US", { minimumFractionDigits: least, maximumFractionDigits: most })
    .format;

export const whole = withDecimals(0, 0);
export const decimal = withDecimals(2, 2);
const tenths = withDecimals(1, 1);
const inWords = new Intl.NumberFormat("en-US", { notation: "compact", compactDisplay: "long",
                                                 maximumSignificantDigits: 3 }).format;

/** @type {Format} for an estimate, whose last digits say nothing if it is large */
export const rough = (value) => (value < 1e7 ? whole(value) : inWords(value));

/** @param {Format} format @returns {Format} */
export const signed = (format) => (value) =>
  format(Math.abs(value)) === format(0) ? format(0) : (value > 0 ? "+" : "") + format(value);
/** @param {number} part @param {number} all */
export const percent = (part, all) => `${tenths(all ? (100 * part) / all : 0)}%`;
/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
/** @param {number} bytes @param {boolean} isLowerBound */
export const atLeast = (bytes, isLowerBound) => (isLowerBound ? "\u2265 " : "") + whole(bytes);
/** @param {(string | false | undefined)[]} parts */
export const joined = (parts, between = ", ") => parts.filter(Boolean).join(between);

/** @param {Named} named */
export const labelOf = ({ name, label }) => label ?? name;
/** @param {string} path */
export const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);
/** @param {{file?: string, line?: number}} place */
export const placeName = ({ file, line }) => (file && line ? `${fileName(file)}:${line}` : "");

/** @param {number[]} values */
export const largest = (values) => values.reduce((a, b) => Math.max(a, b), 0);
/** @param {number[]} values */
export const sum = (values) => values.reduce((a, b) => a + b, 0);
