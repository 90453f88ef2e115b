// The source of one function, as report/words/excerpt.h writes it.
import { indexByKey } from "format/page/address.js";
import { fileName, placeName } from "format/page/words.js";

/** @typedef {{files: string[], lines: [file: number, number: number, text: string][]}} Excerpt */
/** @typedef {{key: string, index: number, file: number, number: number, text: string}} Line */
/** @typedef {import("format/page/listing.js").ListedRow & {line?: Line}} SourceRow */

/**
 * In the order of the data, by which others refer to them. A key is such as "main.c:12".
 * @param {Excerpt} excerpt @returns {Line[]}
 */
export function linesOf({ files, lines }) {
  const made = lines.map(([file, number, text], index) =>
    ({ key: placeName({ file: files[file], line: number }) || files[file], index, file, number, text }));
  indexByKey(made);
  return made;
}

/** @param {Line[]} lines of one file */
function withoutSharedIndent(lines) {
  const indents = lines.map(({ text }) => text.search(/\S/)).filter((column) => column >= 0);
  const indent = indents.reduce((a, b) => Math.min(a, b), Infinity);
  return lines.map((line) => ({ line, text: line.text.slice(indent) }));
}

/**
 * The lines in order, with a row where a file begins and where lines are left out.
 * @param {Excerpt} excerpt @param {Line[]} lines
 * @param {(line: Line) => {amounts: string[], kind: string}} margin
 * @returns {SourceRow[]}
 */
export function sourceRows({ files }, lines, margin) {
  /** @type {Line[][]} */
  const byFile = files.map(() => []);
  for (const line of [...lines].sort((a, b) => a.number - b.number)) byFile[line.file].push(line);
  return byFile.flatMap((own, file) => {
    const isMissing = own[0].number > 0 && own.every(({ text }) => !text);
    /** @type {SourceRow[]} */
    const rows = [];
    if (own[0].number && (file || isMissing))
      rows.push({ kind: "label", text: fileName(files[file]) + (isMissing ? " could not be read" : "") });
    withoutSharedIndent(own).forEach(({ line, text }, at) => {
      if (at && own[at - 1].number + 1 < line.number) rows.push({ kind: "gap", text: "\u22ef" });
      rows.push({ ...margin(line), key: line.key, number: line.number, text, line });
    });
    return rows;
  });
}
