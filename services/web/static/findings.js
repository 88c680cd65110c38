// A protocol's summary of findings, and for one outcome its forest plot, GRADE's domains and sensitivity analyses.

import { get, post } from "./api.js";
import { noStudies } from "./grid.js";
import { address, askFor, badge, button, card, choice, effect, field, go, h, keepFresh, link, meter, percent, plot, refresh, several, table, words } from "./parts.js";
import { absolute } from "./rankings.js";

const RATINGS = ["not serious", "serious", "very serious"];
const ONLY = { "": "All results", confirmed: "Confirmed only", low_risk: "Low risk of bias only" };
const line = (text) => text && h("div", h("small", text));

export const conclusionOf = (row) => badge(row.effect_conclusion ?? "no result");
export const forest = (review, outcome, only) => plot(`Forest plot: ${outcome}`, `${review.api}/forest`, { outcome, only });

function summary(review, rows, chosen) {
  const lowered = (row) => row.domains.filter((one) => RATINGS.indexOf(one.rating) > 0).map((one) => words(one.name)).join(", ");
  const certainty = (row) => (row.evidence_grade ? h("span.nowrap", meter(row.evidence_score, "no effect"), words(row.evidence_grade)) : row.pending && h("span.soft", "being graded…"));
  return table(rows, {
    Outcome: (row) => [h("a.triple", { href: address(review.path("findings"), { outcome: row.outcome }), "aria-current": row === chosen && "true" }, row.outcome), line(!row.outcome.includes(row.time) && row.time)],
    Conclusion: conclusionOf, Effect: (row) => effect(row.effect), ...(rows.some((row) => row.absolute) && { "In 1,000 people": (row) => absolute(row.absolute) }),
    Evidence: (row) => [h("div.nowrap", several(row.studies, "study", "studies")), line(row.participants && several(row.participants, "person", "people")),
      row.cells.proposed > 0 && line(link(`${row.cells.proposed} more proposed`, review.path("grid")))],
    Certainty: (row) => row.effect_conclusion && [certainty(row), line(row.effect_confirmed != null && `${percent(row.effect_confirmed)} confirmed`), line(lowered(row) && `Lowered for ${lowered(row)}`)],
  }, "cards.summary");
}

function domains(review, row, asked) {
  async function judge(domain, given) {
    const job = await post(`${review.api}/judgements`, { outcome: row.outcome, domain: domain.name, ...given });
    go(review.path("findings"), { ...asked, job: job.id }, { stay: true });
  }
  const overrule = (one) => askFor(`Your rating of ${words(one.name)}`, "Save", (given) => judge(one, given), h("p.soft", one.reason),
    choice("Rating", "rating", one.rating, RATINGS), field("Reason, which the report prints", "reason", one.judged_by && one.reason, { required: true }));
  return card(`Certainty: ${row.outcome}`, table(row.domains, {
    Domain: (one) => words(one.name), Rating: (one) => badge(one.rating),
    Why: (one) => [one.reason, line(one.judged_by && `Rated by ${one.judged_by}${one.automatic ? `, in place of “${one.automatic}”` : ""}.`)],
    "": (one) => h("div.row.actions", button("Overrule", () => overrule(one), "small"), one.judged_by && button("Take back", () => judge(one, { rating: null }), "small")),
  }, "cards.domains"), !row.pending && h("small", link("The claim in the graph", `/claim/${row.claim_id}`), " has this finding's history."));
}

function sensitivity({ outcome, analyses, subgroups }) {
  const columns = {
    Analysis: (one) => (one.without ? `without ${one.without}` : one.analysis), Studies: (one) => one.studies, Effect: (one) => effect(one.effect),
    Conclusion: (one) => [conclusionOf(one), one.differs && one.effect_conclusion && [" ", badge("differs")]],
  };
  const [same, listed] = [true, false].map((wanted) => analyses.filter((one) => Boolean(one.without && !one.differs) === wanted));
  const grouped = (one) => card(`By ${one.name}`, one.groups.length ? table(one.groups, { Group: (group) => group.name, Studies: (group) => group.effect.studies, Effect: (group) => effect(group.effect) }, "cards") : h("p.soft", "The studies do not part into such groups."),
    line(one.p_value != null && `Test for a difference between the groups: p ${one.p_value < 0.001 ? "< 0.001" : `= ${one.p_value.toPrecision(2)}`}.`));
  return [
    card(`Sensitivity: ${outcome}`, table(listed, columns, "cards"),
      same.length > 0 && h("details", h("summary", `The conclusion holds without any one of ${several(same.length, listed.length > 2 ? "other study" : "study", listed.length > 2 ? "other studies" : "studies")}`), table(same, columns, "cards"))),
    subgroups.map(grouped),
  ];
}

export async function findingsView(review, asked) {
  const rows = await get(`${review.api}/findings`);
  if (!Object.values(rows[0].cells).some(Boolean)) return noStudies(review);
  const row = rows.find((one) => one.outcome === asked.outcome) ?? rows[0];
  const top = card("Summary of findings", summary(review, rows, row), h("small", "Automated estimates until you have checked them, and not medical advice. Choose an outcome for its details."));
  if (rows.some((one) => one.pending)) keepFresh(top, async () => JSON.stringify(await get(`${review.api}/findings`)) !== JSON.stringify(rows) && refresh());
  if (!row.effect_conclusion) return [top, card(row.outcome, h("p.soft", "No result counts for it yet. ", link("Check its cells", review.path("grid")), "."))];
  const [drawing, analyses] = await Promise.all([forest(review, row.outcome, asked.only), get(`${review.api}/sensitivity`, { outcome: row.outcome })]);
  const chip = ([only, label]) => h("a", { href: address(review.path("findings"), { outcome: row.outcome, only }), "aria-current": only === (asked.only ?? "") && "true" }, label);
  const plotted = drawing ?? card(`Forest plot: ${row.outcome}`, h("p.soft", "None of these results gives an effect that can be drawn."));
  plotted.lastChild.prepend(h("div.stack", row.summary && h("b", row.summary), h("div.chips", Object.entries(ONLY).map(chip))));
  plotted.lastChild.append(...row.notes.map((note) => h("small", note)));
  return [top, plotted, domains(review, row, asked), sensitivity(analyses)];
}
