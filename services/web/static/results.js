// What was read from a paper, shown beside its text, and the forms that correct it.

import { finished, get, post, save } from "./api.js";
import { ARM_NUMBERS, armNumbers, printedIn, remarks, REPORTED } from "./figures.js";
import { badge, button, card, choice, decidedBy, DESIGNS, drafted, effect, field, folded, form, h, link, notice, refresh, several, words } from "./parts.js";

const DIRECTIONS = ["decreases", "increases", "has_no_effect_on"];
const FINDINGS = ["between_groups", "stated", "uncontrolled", "association", "subgroup"];
export const DOMAINS = {
  randomisation: "Random sequence", concealment: "Allocation concealed", blinding_participants: "Participants blinded",
  blinding_assessors: "Assessors blinded", attrition: "Attrition",
};

/** A menu whose empty choice reads "not known". */
function pick(label, name, value, options, blank = "not known") {
  const menu = choice(label, name, value ?? "", ["", ...options]);
  menu.querySelector("option").textContent = blank;
  return menu;
}

/** A form that sends only the fields that were changed, so that the others stay the reader's. Until then `drafts` keeps them, under `id`. */
function changes(label, [drafts, id], send, ...fields) {
  let first;
  const made = form(label, (given) => {
    const changed = Object.entries(given).filter(([name, value]) => value !== first[name]);
    return changed.length ? send(Object.fromEntries(changed), () => drafts.delete(id)) : notice("Nothing was changed.");
  }, fields);
  first = Object.fromEntries(new FormData(made));
  made.classList.add("correction");
  return drafted(made, drafts, id);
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

/** Send a correction. If it would replace another person's value, say whose, and offer to overrule it. */
async function send(correction, settled, saved) {
  try {
    const made = await post("/corrections", correction);
    saved?.();
    await settled(made);
  } catch (error) {
    if (error.status !== 409) throw error;
    const action = button("Overrule", () => send({ ...correction, overrule: true }, settled, saved), "small");
    notice(error.message.split(" To replace that")[0], { tone: "failed", action });
  }
}

const by = (who, did = "corrected") => who && h("small", `${did} by ${who}`);

/** One result, with its state, its numbers, their cells, and what a person can do about it. */
function resultItem(reading, one, { correct, drafts, reveal, more, open }) {
  const id = `${reading.document_key}/${one.id}`;
  function editor() {
    if (!drafts.has(id)) drafts.set(id, {});
    const editing = changes("Save", [drafts, id], (values, saved) => correct({ action: "edit", result: one.id, values }, saved), resultFields(one));
    editing.append(button("Cancel", () => { drafts.delete(id); editing.replaceWith(actions); }));
    return editing;
  }
  const edit = () => actions.replaceWith(editor());
  const include = () => correct({ action: "edit", result: one.id, values: { excluded: false } });
  const isOffered = open && one.state === "proposed"; // It may be right for other claims, and excluding it would reach them.
  const last = reading.corrections.findLast((made) => !made.undone_by && made.result === one.id);
  const actions = h("div.row", more,
    one.state !== "confirmed" && button("Confirm", () => correct({ action: "confirm", result: one.id }), "small"), button("Correct", edit, "small"),
    one.excluded ? button("Include", include, "small") : !isOffered && button("Exclude", () => correct({ action: "exclude", result: one.id }), "small"),
    by(one.corrected_by, one.excluded ? "excluded" : last?.action === "confirm" ? "confirmed" : "corrected"));
  const stated = h("div", h("div.outcome", h("b", one.outcome), [one.time_point, one.population].map((part) => part && h("span.soft", ` · ${part}`))),
    h("div", one.intervention, one.comparator && h("span.predicate", ` against ${one.comparator}`)), armNumbers(one, reveal), remarks(one));
  const kinds = [!one.excluded && one.state, one.direction ?? "no direction", one.primary && "primary", !FINDINGS.slice(0, 2).includes(one.finding) && one.finding];
  const tables = printedIn(reading, one, open);
  return h(`div.result.stack.${one.excluded ? "excluded" : ""}`, h("div.stated", stated, h("div.found", kinds.map(badge), effect(one.effect))),
    tables, open && !tables.length && one.quote && h("blockquote", one.quote), drafts.has(id) ? editor() : actions);
}

/** A claim's page is drawn anew when its verdict changes, so what is half typed there is kept here. */
const claimDrafts = new Map();

/** The papers' results that a claim counts, and then those that are only proposed for it. Null if there are none. */
export async function claimResults(claim) {
  if (!claim.attestations.some((one) => one.result)) return null;
  const readings = await get("/readings", { claim: claim.claim_id, cited: true });
  async function settled(made) {
    await finished(made.job);
    refresh();
  }
  function item([reading, one]) {
    const correct = (correction, saved) => send({ document: reading.document_key, claim: claim.claim_id, ...correction }, settled, saved);
    const more = link(reading.study, `/document/${reading.document_key}`, { start: one.start, end: one.end });
    return resultItem(reading, one, { correct, drafts: claimDrafts, more, open: true });
  }
  const all = readings.flatMap((reading) => reading.results.map((one) => [reading, one]));
  const [proposed, counted] = [true, false].map((wanted) => all.filter(([, one]) => (one.state === "proposed") === wanted));
  return [
    counted.length > 0 && card("Results", counted.map(item)),
    proposed.length > 0 && card("Proposed results", h("small", "These count for nothing until you confirm them for this claim."), proposed.map(item)),
  ];
}

/** A box that hides the results which lack any of its words, in what they show or in their quote. */
function searchable(results, items, drafts) {
  const texts = items.map((item, at) => folded(`${item.querySelector(".stated").textContent} ${results[at].quote ?? ""}`));
  const tally = h("small", { role: "status" });
  function filter(text) {
    drafts.set("search", text);
    const wanted = folded(text).split(" ");
    items.forEach((item, at) => { item.hidden = !wanted.every((word) => texts[at].includes(word)); });
    const shown = items.filter((item) => !item.hidden).length;
    tally.textContent = `${shown < items.length ? `${shown} of ` : ""}${several(items.length, "result")}`;
  }
  filter(drafts.get("search") ?? "");
  const box = h("input", { type: "search", value: drafts.get("search"), "aria-label": "Search the results", placeholder: "Outcome, arm, time or figure", oninput: ({ target }) => filter(target.value) });
  return [h("div.row.finder", box, tally), items];
}

/** The panels of a paper's reading. `reveal` marks a span in the text, `reload` fetches the reading again, and `drafts` keeps what is typed. */
export function readingPanels(reading, { reveal, reload, selection, deselect, drafts }) {
  const key = reading.document_key;
  async function settled(made) {
    await reload();
    const job = await finished(made.job);
    notice([`Saved. ${several(job.total, "claim")} judged again.`, ...made.notes].join(" "));
  }
  const correct = (correction, saved) => send({ document: key, ...correction }, settled, saved);
  const show = (span) => span.end && button("Show", () => reveal(span), "small");
  const result = (one) => resultItem(reading, one, { correct, drafts, reveal, more: show(one) });

  function adding() {
    if (!selection) return h("small", "Select text in the document to add a result.");
    const add = (values, saved) => correct({ action: "add", start: selection.start, end: selection.end, values }, () => { saved(); deselect(); });
    return h("div.stack", h("blockquote", selection.text), changes("Add result", [drafts, "new"], add, resultFields()));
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
      reading.results.length ? searchable(reading.results, reading.results.map(result), drafts) : h("p.soft", "No result was found in it."),
      reading.dropped.length > 0 && h("details.item", h("summary", `${reading.dropped.length} not read`), h("div.stack", reading.dropped.map(dropped))),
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
    const fields = [field(`Arm ${one.id}`, "name", one.name, { required: true }), field("People", "size", one.size, { size: 5, inputmode: "numeric" }),
      choice("Control", "control", one.control ? "yes" : "no", ["yes", "no"])];
    return changes("Save arm", [drafts, `arm ${one.id}`], (values, saved) => correct({ action: "arm", arm: one.name, values }, saved), fields);
  }
  function study() {
    const { design, participants, risk_of_bias: overall } = reading.facts;
    const fields = [pick("Design", "design", design, [...DESIGNS, "protocol", "unknown"]), field("Participants", "participants", participants, { size: 6, inputmode: "numeric" }),
      pick("Overall risk of bias", "risk_of_bias", overall, ["low", "some_concerns", "high"])];
    const figure = (format) => button(format.toUpperCase(), () => save(`risk-of-bias.${format}`, "/readings/bias", { document: key, format }), "small");
    return [
      !reading.reader && unread(), changes("Save study", [drafts, "study"], (values, saved) => correct({ action: "study", values }, saved), fields), reading.arms.map(arm),
      h("div.row", h("small", "Traffic-light figure:"), figure("svg"), figure("png")),
      h("small", selection ? "The selected text will be the quote of the rating that you change." : "To change a rating's quote too, first select it in the document."),
      Object.entries(DOMAINS).map(rating),
    ];
  }

  function past(one) {
    const about = reading.results.find((found) => found.id === one.result)?.outcome
      ?? reading.measurements.find((found) => found.id === one.measurement)?.outcome ?? one.arm ?? (one.result ? "a result" : "the study");
    const values = Object.entries(one.values).map(([name, value]) => `${words(name)}: ${value == null ? "removed" : words(value)}`);
    const undo = async () => settled(await post(`/corrections/${one.id}/undo`));
    return h("div.item", h("div", h("b", about), ` · ${values.join(", ") || "confirmed"}`),
      h("div.row", decidedBy(one), one.undone_by ? h("small", `undone by ${one.undone_by}`) : button("Undo", undo, "small")));
  }
  const corrections = () => (reading.corrections.length ? reading.corrections.toReversed().map(past) : h("p.soft", "Nobody has corrected it."));
  return { Results: results, "Study and bias": study, Corrections: corrections };
}
