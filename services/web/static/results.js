// What was read from a paper, shown beside its text, and the forms that correct it.

import { finished, post, save } from "./api.js";
import { badge, button, choice, decidedBy, effect, field, form, h, notice, several, words } from "./parts.js";

const DIRECTIONS = ["decreases", "increases", "has_no_effect_on"];
const FINDINGS = ["between_groups", "stated", "uncontrolled", "association", "subgroup"];
const DESIGNS = ["rct", "observational", "meta_analysis", "case_report", "animal", "in_vitro", "review", "protocol", "unknown"];
const DOMAINS = {
  randomisation: "Random sequence", concealment: "Allocation concealed", blinding_participants: "Participants blinded",
  blinding_assessors: "Assessors blinded", attrition: "Attrition",
};
const ARM_NUMBERS = { events: "Events", total: "Total", mean: "Mean", sd: "SD" };
const REPORTED = { measure: "Measure", estimate: "Estimate", ci_low: "CI low", ci_high: "CI high", se: "SE", p_value: "p", unit: "Unit" };

/** A menu whose empty choice reads "not known". */
function pick(label, name, value, options, blank = "not known") {
  const menu = choice(label, name, value ?? "", ["", ...options]);
  menu.querySelector("option").textContent = blank;
  return menu;
}

/** A form that sends only the fields that were changed, so that the others stay the reader's. */
function changes(label, send, ...fields) {
  let first;
  const made = form(label, (given) => {
    const changed = Object.entries(given).filter(([name, value]) => value !== first[name]);
    return changed.length ? send(Object.fromEntries(changed)) : notice("Nothing was changed.");
  }, fields);
  first = Object.fromEntries(new FormData(made));
  made.classList.add("correction");
  return made;
}

function resultFields(result = { numbers: [] }) {
  const known = Object.fromEntries(result.numbers.map(({ name, value }) => [name, typeof value === "number" ? Number(value.toPrecision(8)) : value]));
  const number = (label, name, more = {}) => field(label, name, known[name], { size: 5, ...more });
  const arm = (side, title) => h("fieldset", h("legend", title), field("Name", side, result[side], { "aria-label": title, required: side === "intervention" }),
    Object.entries(ARM_NUMBERS).map(([name, label]) => number(label, `${side}_${name}`, { inputmode: "decimal", "aria-label": `${title} ${name}` })));
  return [
    field("Outcome", "outcome", result.outcome, { required: true }), field("Time point", "time_point", result.time_point, { size: 8 }),
    pick("Direction", "direction", result.direction, DIRECTIONS, "from the numbers"), choice("Kind", "finding", result.finding, FINDINGS),
    arm("intervention", "Intervention"), arm("comparator", "Comparator"),
    h("fieldset", h("legend", "Effect, as reported"), Object.entries(REPORTED).map(([name, label]) => number(label, name))),
  ];
}

/** The panels of a paper's reading. `reveal` marks a span in the text, and `reload` fetches the reading again. */
export function readingPanels(reading, { reveal, reload, selection }) {
  const key = reading.document_key;
  async function settled(made) {
    await reload();
    const job = await finished(made.job);
    notice([`Saved. ${several(job.total, "claim")} judged again.`, ...made.notes].join(" "));
  }
  const correct = async (correction) => settled(await post("/corrections", { document: key, ...correction }));
  const show = (span) => span.end && button("Show", () => reveal(span), "small");
  const by = (who, did = "corrected") => who && h("small", `${did} by ${who}`);

  /** Each figure is a button that marks the place where it was read. */
  function arms(result) {
    const figure = (name) => {
      const one = result.numbers.find((number) => number.name === name);
      const text = one && String(Number(one.value.toPrecision(5)));
      if (!one) return null;
      return one.end ? h("button.figure", { type: "button", title: words(name), onclick: () => reveal(one) }, text) : h("b", { title: `${words(name)}, as corrected` }, text);
    };
    const arm = (side) => {
      const [events, total, mean, sd] = Object.keys(ARM_NUMBERS).map((name) => figure(`${side}_${name}`));
      if (events) return [events, " of ", total ?? "?"];
      return mean && [mean, sd && [" (SD ", sd, ")"], total && [", n = ", total]];
    };
    const [first, second] = [arm("intervention"), arm("comparator")];
    return (first || second) && h("div.soft", first ?? "?", " against ", second ?? "?");
  }
  function result(one) {
    const cancel = button("Cancel", () => editing.replaceWith(actions));
    const editing = changes("Save", (values) => correct({ action: "edit", result: one.id, values }), resultFields(one));
    editing.append(cancel);
    const include = () => correct({ action: "edit", result: one.id, values: { excluded: false } });
    const actions = h("div.row", show(one), button("Correct", () => actions.replaceWith(editing), "small"),
      one.excluded ? button("Include", include, "small") : button("Exclude", () => correct({ action: "exclude", result: one.id }), "small"),
      by(one.corrected_by, one.excluded ? "excluded" : "corrected"));
    const stated = h("div", h("div.outcome", h("b", one.outcome), one.time_point && h("span.soft", ` · ${one.time_point}`)),
      h("div", one.intervention, one.comparator && h("span.predicate", ` against ${one.comparator}`)), arms(one));
    const kinds = [one.direction ?? "no direction", one.primary && "primary", !FINDINGS.slice(0, 2).includes(one.finding) && one.finding];
    return h(`div.result.stack.${one.excluded ? "excluded" : ""}`, h("div.stated", stated, h("div.found", kinds.map(badge), effect(one.effect))), actions);
  }
  function adding() {
    if (!selection) return h("small", "Select text in the document to add a result.");
    const add = (values) => correct({ action: "add", start: selection.start, end: selection.end, values });
    return h("div.stack", h("blockquote", selection.text), changes("Add result", add, resultFields()));
  }
  function unread() {
    async function read({ target }) {
      Object.assign(target, { disabled: true, textContent: "Reading…" });
      try {
        const job = await finished(await post("/readings", { documents: [key] }));
        if (job.failed) notice("It could not be read. The Jobs page says why.", { tone: "failed" });
      } finally { await reload(); }
    }
    return h("p.soft", "It has not been read yet. ", button("Read it", read, "small"));
  }
  function results() {
    if (!reading.reader) return unread();
    const sheet = (format) => button(format === "csv" ? "CSV" : "Excel", () => save(`results.${format}`, "/readings/sheet", { document: key, format }), "small");
    const dropped = (one) => h("div.row", h("small", one.reason), show(one));
    return [
      h("div.row", h("small", "Data-extraction sheet:"), sheet("csv"), sheet("xlsx")), adding(),
      reading.results.length ? reading.results.map(result) : h("p.soft", "No result was found in it."),
      reading.dropped.length > 0 && h("details.item", h("summary", `${reading.dropped.length} dropped by the reader`), h("div.stack", reading.dropped.map(dropped))),
    ];
  }

  function rating([domain, name]) {
    const one = reading.bias.find((rated) => rated.domain === domain) ?? {};
    const menu = pick(name, domain, one.risk, ["low", "unclear", "high"], "not assessed");
    menu.querySelector("option").disabled = true;
    const rate = ({ target }) => correct({ action: "study", values: { [domain]: target.value }, start: selection?.start ?? one.start, end: selection?.end ?? one.end });
    return h(`div.rating.item.risk-${one.risk}`, { onchange: rate }, menu,
      h("div", one.quote && h("blockquote", one.quote), h("div.row", show(one), by(one.corrected_by))));
  }
  function arm(one) {
    const fields = [field("Arm", "name", one.name, { required: true }), field("People", "size", one.size, { size: 5, inputmode: "numeric" })];
    return changes("Save arm", (values) => correct({ action: "arm", arm: one.name, values }), fields);
  }
  function study() {
    const { design, participants, risk_of_bias: overall } = reading.facts;
    const fields = [pick("Design", "design", design, DESIGNS), field("Participants", "participants", participants, { size: 6, inputmode: "numeric" }),
      pick("Overall risk of bias", "risk_of_bias", overall, ["low", "some_concerns", "high"])];
    const figure = (format) => button(format.toUpperCase(), () => save(`risk-of-bias.${format}`, "/readings/bias", { document: key, format }), "small");
    return [
      !reading.reader && unread(), changes("Save study", (values) => correct({ action: "study", values }), fields), reading.arms.map(arm),
      h("div.row", h("small", "Traffic-light figure:"), figure("svg"), figure("png")),
      h("small", selection ? "The selected text will be the quote of the rating that you change." : "To change a rating's quote too, first select it in the document."),
      Object.entries(DOMAINS).map(rating),
    ];
  }

  function past(one) {
    const about = reading.results.find((found) => found.id === one.result)?.outcome ?? one.arm ?? (one.result ? "a result" : "the study");
    const values = Object.entries(one.values).map(([name, value]) => `${words(name)}: ${value == null ? "removed" : words(value)}`);
    const undo = async () => settled(await post(`/corrections/${one.id}/undo`));
    return h("div.item", h("div", h("b", about), ` · ${values.join(", ")}`),
      h("div.row", decidedBy(one), one.undone_by ? h("small", `undone by ${one.undone_by}`) : button("Undo", undo, "small")));
  }
  const corrections = () => (reading.corrections.length ? reading.corrections.toReversed().map(past) : h("p.soft", "Nobody has corrected it."));
  return { Results: results, "Study and bias": study, Corrections: corrections };
}
