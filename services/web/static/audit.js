// Scores against a reference, and the audit of their false positives.

import { finished, get, post, upload } from "./api.js";
import { badge, button, card, choice, decidedBy, empty, field, form, go, h, header, link, meter, notice, refresh, said, shortcuts, table, undoButton, when, words } from "./parts.js";

const CATEGORIES = ["reference_gap", "noise_entity", "vague", "over_decomposition", "out_of_scope", "duplicate", "ambiguous", "extraction_error"];
const three = (number) => number.toFixed(3);

export async function scoresPage() {
  const [scores, references, jobs] = await Promise.all([get("/scores"), get("/references"), get("/jobs", { limit: 50 })]);
  const runs = jobs.filter((job) => job.kind === "extract" && job.stored).map((job) => job.id);
  async function addReference({ name }, sent) {
    await upload("/references/files", sent.files.files, { name });
    refresh();
  }
  async function score({ reference, matching, run }, sent) {
    const files = sent.files.files;
    const job = await finished(await upload("/scores/files", files, { reference, matching, run: !files.length && run }));
    if (job.failed) throw new Error((await get("/failures", { job: job.id }))[0].error);
    go(`/audit/${job.id}`);
  }
  const names = references.map((one) => `${one.name}@${one.version}`).reverse();
  const scoring = names.length
    ? form("Score", score, field("Run's file", "files", null, { type: "file" }), runs.length > 0 && choice("Or an extraction", "run", "", runs),
      choice("Reference", "reference", "", names), choice("Matching", "matching", "", ["strict", "semantic", "panel"]))
    : h("p.soft", "Add a reference first: the triples that a run should find.");
  const versions = references.length > 0 && table(references, { Reference: (r) => `${r.name}@${r.version}`, Triples: (r) => r.triples, From: (r) => r.note, By: decidedBy });
  const headline = (one) => one.figures.findLast((figure) => !figure.upper_bound);
  const listed = table(scores, {
    Run: (one) => link(one.run, `/audit/${one.id}`), When: (one) => when(one.at), Regime: (one) => h("span.soft", headline(one).regime),
    Precision: (one) => three(headline(one).precision), Recall: (one) => three(headline(one).recall),
  });
  return [
    header("Audits", "A precision figure says that a run and a reference disagree. An audit says which is wrong."),
    h("div.columns",
      card("References", versions, form("Add reference", addReference, field("Name", "name", "", { required: true, size: 10 }), field("Triples, or none for your annotations", "files", null, { type: "file" }))),
      card("Score a run", scoring)),
    scores.length ? card("Scores", listed) : empty("No scores yet", "Score a run to audit its false positives."),
  ];
}

export async function auditPage({ level = "triple" }, id) {
  const [summary, body] = [h("div.columns"), h("div.stack")];
  let audit;
  let at = 0;

  async function decide(finding) {
    if (!audit.false_positives.length) return;
    await post(`/scores/${id}/audit/${audit.false_positives[at].number}`, finding);
    await load(at + 1);
  }
  function current(one) {
    const category = one.finding?.category ?? one.suggested;
    const standing = one.decisions.findLast((decision) => !decision.undone_by);
    const option = (name, number) => button([h("kbd", number + 1), words(name)], () => decide({ category: name }), name === category ? "main" : "");
    const meaning = ({ name, means }) => decide({ category: "reference_gap", synonyms: { [name]: means } });
    return h("section.card.current.stack", h("h2", `${at + 1} of ${audit.false_positives.length}: `, said(one)),
      one.passage && h("blockquote", one.passage), h("small", `${one.document ? `${one.document}. ` : ""}Suggested: ${words(one.suggested)}. ${one.why}`),
      h("div.row", CATEGORIES.map(option)),
      h("div.row", button([h("kbd", "a"), "Accept"], actions.a), button([h("kbd", "x"), "Not a gap"], actions.x), button([h("kbd", "e"), "Refer to an expert"], actions.e),
        h("small", h("kbd", "j"), h("kbd", "k"), "move"), standing && [decidedBy(standing), undoButton(standing, () => load(at))]),
      form("Confirm as a synonym", meaning, choice("Its name", "name", "", [one.subject, one.object]), field("means, in the reference", "means", "", { required: true })));
  }
  function show(wanted) {
    const found = audit.false_positives;
    if (!found.length) return body.replaceChildren(empty("No false positives", "Every triple of the run is in the reference."), summary);
    at = Math.max(0, Math.min(wanted, found.length - 1));
    const decided = ({ finding }) => finding && [badge(finding.category), " ", finding.status !== "confirmed" && badge(finding.status)];
    const columns = { Triple: (one) => said(one), Suggested: (one) => h("span.soft", words(one.suggested)), Decided: decided, "": (one) => button("Open", () => show(found.indexOf(one)), "small") };
    body.replaceChildren(current(found[at]), summary, card("", table(found.slice(Math.max(0, at - 20), at + 80), columns)));
  }
  async function load(wanted) {
    audit = await get(`/scores/${id}/audit`, { level });
    const figures = table(audit.scoring.figures.filter((figure) => figure.level === level), {
      Regime: (f) => [h("span.soft", f.regime.replace(", upper bound", " ")), f.upper_bound && badge("upper bound")], Precision: (f) => three(f.precision), Recall: (f) => three(f.recall),
    });
    const shares = table(audit.summary, { Category: (s) => words(s.category), Count: (s) => h("span.nowrap", meter(s.count / audit.false_positives.length), s.count), Fix: (s) => h("span.soft", s.fix) });
    async function publish({ noise }) {
      const made = await post(`/scores/${id}/reference`, undefined, { noise });
      notice(`Made ${made.name}@${made.version}, with ${made.triples} triples.`);
    }
    summary.replaceChildren(card("Figures", figures), card("What to fix", shares, form("Make a new reference version", publish, field("Filter its noise from now on", "noise", false, { type: "checkbox" }))));
    show(wanted ?? audit.false_positives.findIndex((one) => !one.finding));
  }
  const suggested = () => audit.false_positives[at]?.suggested;
  const actions = {
    ...Object.fromEntries(CATEGORIES.map((category, number) => [number + 1, () => decide({ category })])),
    a: () => decide({ category: suggested() }), x: () => decide({ category: "reference_gap", status: "rejected" }),
    e: () => decide({ category: "reference_gap", status: "referred" }), j: () => show(at + 1), k: () => show(at - 1),
  };
  await load();
  const missed = await get(`/scores/${id}/missed`);
  const understated = (one) => one.claim_id && link(`understates a grade of ${words(one.evidence_grade)}`, `/claim/${one.claim_id}`);
  const lacking = missed.length > 0 && card(`Missed by the run: ${missed.length}`, table(missed.slice(0, 100), { Triple: said, Document: (one) => one.document, "": understated }));
  const other = level === "triple" ? "pair" : "triple";
  return [header(`Audit of ${audit.scoring.run}`, [`At ${level} level. `, link(`Switch to ${other}s`, `/audit/${id}`, { level: other })]), shortcuts(body, actions), lacking];
}
