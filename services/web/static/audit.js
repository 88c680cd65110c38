// Scores against a reference, and the audit of their false positives.

import { finished, get, post, upload } from "./api.js";
import { badge, button, card, choice, decidedBy, empty, field, form, go, h, header, link, meter, notice, oneAtATime, refresh, said, several, shortcuts, table, undoButton, when, words } from "./parts.js";

const CATEGORIES = ["reference_gap", "noise_entity", "vague", "over_decomposition", "out_of_scope", "duplicate", "ambiguous", "extraction_error"];
const three = (number) => number.toFixed(3);
const regime = (figure) => [h("span.soft", figure.regime.replace(", upper bound", " ")), figure.upper_bound && badge("upper bound")];

/** Scores files or a run, and opens the audit. */
async function score(files, parameters) {
  const job = await finished(await upload("/scores/files", files, parameters));
  if (job.failed) throw new Error((await get("/failures", { job: job.id }))[0].error);
  go(`/audit/${job.id}`);
}

/** A button that scores the same run against the newest version of its reference, if it was scored against an older one. */
function scoreAgain(scoring, references, kind) {
  const newest = references.findLast((one) => one.name === scoring.reference);
  const reference = `${newest.name}@${newest.version}`;
  return newest.version > scoring.reference_version && button(`Score again against ${reference}`, () => score([], { reference, run: scoring.id, matching: scoring.matching }), kind);
}

function tell(made) {
  const name = `${made.name}@${made.version}`;
  notice(made.unchanged ? `No version was made: ${name} already has just this.` : `Made ${name}, with ${several(made.triples, "triple")}.`);
}

export async function scoresPage() {
  const [scores, references, jobs] = await Promise.all([get("/scores"), get("/references"), get("/jobs", { limit: 50 })]);
  const runs = jobs.filter((job) => job.kind === "extract" && job.stored).map((job) => job.id);
  async function addReference({ name }, sent) {
    tell(await upload("/references/files", sent.files.files, { name }));
    refresh();
  }
  const submit = ({ reference, matching, run }, sent) => score(sent.files.files, { reference, matching, run: !sent.files.files.length && run });
  const names = references.map((one) => `${one.name}@${one.version}`).reverse();
  const scoring = names.length
    ? form("Score", submit, field("Run's file", "files", null, { type: "file" }), runs.length > 0 && choice("Or an extraction", "run", "", runs),
      choice("Reference", "reference", "", names), choice("Matching", "matching", "", ["strict", "semantic", "panel"]))
    : h("p.soft", "Add a reference first: the triples that a run should find.");
  const versions = references.length > 0 && table(references, { Reference: (r) => `${r.name}@${r.version}`, Triples: (r) => r.triples, From: (r) => r.note, By: decidedBy }, "cards");
  const headline = (one) => one.figures.findLast((figure) => !/noise-filtered|gaps-reclassified/.test(figure.regime));
  const listed = table(scores, {
    Run: (one) => link(one.run, `/audit/${one.id}`), When: (one) => when(one.at), Regime: (one) => regime(headline(one)),
    Precision: (one) => three(headline(one).precision), Recall: (one) => three(headline(one).recall), "": (one) => scoreAgain(one, references, "small"),
  }, "cards");
  return [
    header("Audits", "A precision figure says that a run and a reference disagree. An audit says which is wrong."),
    h("div.columns",
      card("References", versions, form("Add reference", addReference, field("Name", "name", "", { required: true, size: 10 }), field("Triples, or none for your annotations", "files", null, { type: "file" }))),
      card("Score a run", scoring)),
    scores.length ? card("Scores", listed) : empty("No scores yet", "Score a run to audit its false positives."),
  ];
}

const namesIn = async (name) => [...new Set((await get("/reference", { name })).flatMap((one) => [one.subject, one.object]))];

/** What was decided of a false positive, with the names that go with it. */
function decided({ finding }) {
  if (!finding) return null;
  const names = [...Object.entries(finding.synonyms).map(([name, meant]) => `${name} means ${meant}`), ...finding.noise].join("; ");
  const label = { rejected: "not a gap", referred: "referred" }[finding.status] ?? (Object.keys(finding.synonyms).length ? "synonym" : finding.category);
  return [badge(label), " ", names && h("small", names)];
}

export async function auditPage({ level = "triple" }, id) {
  const [summary, body, question] = [h("div.columns"), h("div.stack"), h("div.row")];
  const alone = oneAtATime(body);
  let [audit, shown, names] = [];
  let at = 0;

  const standing = (one) => one.decisions.findLast((decision) => !decision.undone_by);
  async function decide(finding) {
    if (!shown) return;
    if (finding.category === "noise_entity" && !finding.noise && !shown.noise.length) return askForNoise();
    try {
      await post(`/scores/${id}/audit/${shown.number}`, finding, { replaces: standing(shown)?.id ?? "none" });
    } catch (error) {
      if (error.status === 409) await load(at);
      throw error;
    }
    await load(at + 1);
  }
  function askForNoise() {
    const option = (label, noise) => button(label, alone(() => decide({ category: "noise_entity", noise })));
    const { subject, object } = shown;
    question.replaceChildren(h("b", "Which name is noise?"), option(subject, [subject]), option(object, [object]), option("Both", [subject, object]));
    question.querySelector("button").focus();
  }
  function synonymForm(one) {
    const ends = ["subject", "object"];
    async function confirm(given) {
      const synonyms = Object.fromEntries(ends.filter((end) => given[end].trim()).map((end) => [one[end], given[end].trim()]));
      if (!Object.keys(synonyms).length) throw new Error("Give the reference's name for the subject, the object or both.");
      await decide({ category: "reference_gap", synonyms });
    }
    return form("Confirm as a synonym", alone(confirm), ends.map((end) => field(`The reference's name for “${one[end]}”`, end, one.finding?.synonyms[one[end]], { list: "reference-names" })));
  }
  function current(one) {
    const category = one.finding ? one.finding.status === "confirmed" && one.finding.category : one.suggested;
    const key = (letter, label, kind) => button([h("kbd", letter), label], actions[letter], kind);
    return h("section.card.current.stack", h("h2", `${at + 1} of ${audit.false_positives.length}: `, said(one)),
      one.passage && h("blockquote", one.passage), h("small", `${one.document ? `${one.document}. ` : ""}Suggested: ${words(one.suggested)}. ${one.why}`),
      one.finding && h("div.row", h("b", "Decided:"), decided(one), decidedBy(standing(one)), undoButton(standing(one), () => load(at))),
      h("div.row", CATEGORIES.map((name, number) => key(number + 1, words(name), name === category ? "main" : ""))), question,
      h("div.row", key("a", one.finding ? "Accept the decision" : "Accept"), key("x", "Not a gap"), key("e", "Refer to an expert"), key("k", "Previous"), key("j", "Next")),
      synonymForm(one), names);
  }
  function show(wanted) {
    const found = audit.false_positives;
    at = Math.max(0, Math.min(wanted, found.length - 1));
    shown = found[at];
    question.replaceChildren();
    if (!shown) return body.replaceChildren(empty("No false positives", "Every triple of the run is in the reference."), summary);
    const open = (one) => button("Open", alone(() => { show(found.indexOf(one)); body.scrollIntoView(); }), "small");
    const columns = { Triple: (one) => said(one), Suggested: (one) => h("span.soft", words(one.suggested)), Decided: decided, "": open };
    body.replaceChildren(current(shown), summary, card("", table(found.slice(Math.max(0, at - 20), at + 80), columns, "cards")));
  }
  async function publish({ noise }) {
    tell(await post(`/scores/${id}/reference`, undefined, { noise }));
    await load(at);
  }
  async function load(wanted) {
    let references;
    [audit, references] = await Promise.all([get(`/scores/${id}/audit`, { level }), get("/references")]);
    const { scoring } = audit;
    names ??= h("datalist", { id: "reference-names" }, (await namesIn(`${scoring.reference}@${scoring.reference_version}`)).map((value) => h("option", { value })));
    const figures = table(scoring.figures.filter((figure) => figure.level === level), { Regime: regime, Precision: (f) => three(f.precision), Recall: (f) => three(f.recall) });
    const shares = audit.summary.length > 0 && table(audit.summary, {
      Category: (s) => words(s.category), Count: (s) => h("span.nowrap", meter(s.count / audit.false_positives.length), s.count), Fix: (s) => h("span.soft", s.fix),
    }, "cards");
    const publishing = form("Make a new reference version", alone(publish), field("Filter its noise from now on", "noise", false, { type: "checkbox" }));
    const filtered = audit.filtered.length > 0 && h("small", `Filtered as noise: ${audit.filtered.join(", ")}. Undoing a finding takes its name out.`);
    summary.replaceChildren(card("Figures", figures), card("What to fix", shares, publishing, filtered, h("div", scoreAgain(scoring, references))));
    show(wanted ?? audit.false_positives.findIndex((one) => !one.finding));
  }
  const actions = {
    ...Object.fromEntries(CATEGORIES.map((category, number) => [number + 1, alone(() => decide({ category }))])),
    a: alone(() => (shown?.finding ? show(at + 1) : decide({ category: shown?.suggested }))),
    x: alone(() => decide({ category: "reference_gap", status: "rejected" })), e: alone(() => decide({ category: "reference_gap", status: "referred" })),
    j: alone(() => show(at + 1)), k: alone(() => show(at - 1)),
  };
  const [, missed] = await Promise.all([load(), get(`/scores/${id}/missed`)]);
  const understated = (one) => one.claim_id && link(`understates a grade of ${words(one.evidence_grade)}`, `/claim/${one.claim_id}`);
  const lacking = missed.length > 0 && card(`Missed by the run: ${missed.length}`, table(missed.slice(0, 100), { Triple: said, Document: (one) => one.document, "": understated }, "cards"));
  const [other, { run, reference, reference_version: version }] = [level === "triple" ? "pair" : "triple", audit.scoring];
  return [header(`Audit of ${run}`, [`Against ${reference}@${version}, at ${level} level. `, link(`Switch to ${other}s`, `/audit/${id}`, { level: other })]), shortcuts(body, actions), lacking];
}
