// The page of `ircost run`: the cycles, their causes, and the stacks, functions and lines they went to.
import { region, setting } from "format/page/address.js";
import { choices, chosenAmong } from "format/page/controls.js";
import { element } from "format/page/dom.js";
import { heading, notes, showPage, tile, verdictBanner } from "format/page/layout.js";
import { atLeast, counted, decimal, joined, percent, sum, whole } from "format/page/words.js";
import { causeSection, chiefCause } from "report/run/page/causes.js";
import { chosenCause, cyclesOf, run, timings } from "report/run/page/report.js";
import { shareSection } from "report/run/page/shares.js";
import { sourceSection } from "report/run/page/source.js";
import { stackSection } from "report/run/page/stacks.js";

/** @typedef {import("report/run/page/report.js").Timing} Timing */

/** @param {Timing} timing */
function totals({ target, spent, insns, stack, stack_is_lower_bound, timed_percent, error, threads }) {
  const all = sum(spent);
  const chief = chiefCause(spent);
  const scope = [run.region.length > 0 && `in ${joined(run.region)}`, run.has_markers && "between the markers",
                 !run.completed && "as far as it ran", threads > 1 && `the sum of ${counted(threads, "thread")}`,
                 timed_percent < 100 && `${percent(timed_percent, 100)} timed, \u00b1${decimal((100 * error) / all)}%`];
  const others = timings.filter((other) => other.target !== target);
  return element("div.cards.totals",
    tile(`Cycles on ${target}`, whole(all), null, joined(scope)),
    others.map((other) => tile(`On ${other.target}`, whole(sum(other.spent)), null,
                               all > 0 && `${decimal(sum(other.spent) / all)} times as many`)),
    tile("Instructions", whole(insns), null, all > 0 && `${decimal(insns / all)} a cycle`),
    tile("Chief cause", chief.name, percent(Math.max(...spent), all), chief.text),
    tile("Stack", atLeast(stack, stack_is_lower_bound), "bytes"));
}

/** @param {Timing} timing */
function timingSections(timing) {
  const { functions, byKey } = timing;
  // For each cause, and first for all.
  const costliest = new Map();
  const chosen = () => {
    if (!costliest.has(chosenCause()))
      costliest.set(chosenCause(), functions.reduce((a, b) => (cyclesOf(b.spent) > cyclesOf(a.spent) ? b : a)));
    return byKey.get(setting("function")) ?? costliest.get(chosenCause());
  };
  return [
    totals(timing), causeSection(timing.spent), stackSection(timing),
    functions.length > 0 && element("div.split", shareSection(timing, chosen),
      region("section.function", ["function", "cause"], () => sourceSection(timing, chosen()))),
  ];
}

const targets = timings.map(({ target }) => target);
const route = run.interpreted ? `in the interpreter, since ${run.interpreted},` : "natively";
showPage({
  title: joined([run.file, ...run.arguments], " "),
  subtitle: `ran ${route} and ${run.completed ? run.ending : "did not complete"}`,
  controls: choices("Processor", "cpu", targets, { also: { zoom: "" } }),
},
verdictBanner(run), !run.completed && notes("warning", [`The program ${run.ending}`]),
region("div", ["cpu"], () => timingSections(timings[chosenAmong("cpu", targets)])),
heading("Not modelled"), notes("plain", run.caveats));
