// The flame graph of cycles.
import { element } from "format/page/dom.js";
import { flameGraph } from "format/page/flame.js";
import { heading } from "format/page/layout.js";
import { counted, percent, sum, whole } from "format/page/words.js";
import { chiefCause } from "report/run/page/causes.js";

/** @typedef {import("format/page/flame.js").Frame & {self: number, calls: number}} Frame */

const LEAST_OWN = 0.01; // of a frame's cycles, for it to have its function's colour

/** @param {import("report/run/page/report.js").Timing} timing */
export function stackSection({ stacks, functions, spent }) {
  const all = sum(spent);
  /** @type {Frame[]} */
  const frames = stacks.map(([parent, which, amount, self, calls]) => {
    const frame = { parent: parent + 1, amount, self, calls, tone: "plain" };
    if (typeof which === "string") return { ...frame, name: which };
    const { key, name, label, spent: own } = functions[which];
    return { ...frame, name, label, settings: { function: key, at: "" },
             tone: self < LEAST_OWN * amount ? frame.tone : chiefCause(own).name };
  });
  frames.unshift({ name: "all", parent: -1, amount: all, self: 0, calls: 0, tone: "plain" });
  return element("section",
    heading("Cycles by stack",
            "callees lie under callers; a function with cycles of its own has the colour of its chief cause"),
    flameGraph({
      title: "Cycles by stack", key: "zoom", frames,
      describe: ({ amount, self, calls }) => `${whole(amount)} cycles, ${percent(amount, all)}` +
        (calls ? `; ${whole(self)} its own, in ${counted(calls, "call")}` : ""),
    }));
}
