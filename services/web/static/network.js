// An outcome's treatments, ranked as a network: its plot, the forest plot, the league table, and what lies behind them.

import { get, save } from "./api.js";
import { effectsList } from "./lists.js";
import { address, badge, button, card, choice, count, effect, empty, field, filters, form, go, grade, h, header, link, percent, plot, pValue, several, table, words } from "./parts.js";
import { confirmed, filterInWords, studyFilter } from "./rankings.js";

const IN_LEAGUE = 20;
const MEASURES = ["", "RR", "OR", "RD", "HR", "IRR", "MD", "SMD", "ROM"];
const METHODS = { REML: "REML", DL: "DerSimonian-Laird", fixed: "Fixed effect" };
const small = (text) => text && h("div", h("small", text));
const more = (title, ...content) => h("details.card", h("summary", title), h("div.stack", content));
const test = ({ q, freedom, p_value: p }) => (freedom ? `${q.toFixed(1)} on ${freedom} df, ${pValue(p)}` : "not testable");

function ranking(rows, part) {
  const isReference = (row) => row.evidence === "reference";
  return [table(rows, {
    Treatment: (row) => h("b", `${row.rank}. `, row.claim_id ? h("a.triple", { href: address(`/claim/${row.claim_id}`), title: "Its direct claim" }, row.subject) : row.subject),
    [`Against ${part.reference}`]: (row) => !isReference(row) && effect(row.effect),
    Evidence: (row) => badge(row.evidence),
    "P-score": (row) => row.p_score.toFixed(2),
    Studies: (row) => [count(row.evidence_studies), small(row.participants && several(row.participants, "person", "people"))],
    Certainty: (row) => !isReference(row) && [grade({ ...row, evidence_basis: "studies" }), confirmed(row), small(row.lowered_for.length > 0 && `Concerns: ${row.lowered_for.join(", ")}`)],
  }, "cards.treatments"),
  h("small", `${several(part.studies, "study", "studies")} (${part.method}). τ² ${part.tau2.toPrecision(3)}${part.i2 == null ? "" : `, I² ${Math.round(part.i2)}%`}. `,
    `Q within designs: ${test(part.q_within)}. Q between designs: ${test(part.q_between)}. A P-score says nothing of certainty.`)];
}

function league(found, part) {
  const names = part.treatments.slice(0, IN_LEAGUE);
  const cells = new Map(found.league.map((one) => [JSON.stringify([one.subject, one.comparator]), one]));
  const cell = (column) => (row) => {
    const one = cells.get(JSON.stringify([row, column]));
    return one ? [effect(one.effect), one.evidence === "indirect" && h("div", badge("indirect"))] : h("span.soft", "—");
  };
  const cut = names.length < part.treatments.length && ` Only the first ${IN_LEAGUE} are shown. The workbook has them all.`;
  return [h("div.wide", { tabindex: 0, role: "region", "aria-label": "League table" }, table(names, new Map([["", (row) => h("b", row)], ...names.map((name) => [name, cell(name)])]), "grid.league")),
    h("small", "Each row's treatment against each column's. An indirect estimate is of two that no study compares.", cut)];
}

const splits = (found) => table(found.splits, {
  Comparison: (one) => [one.subject, h("span.predicate", ` against ${one.comparator}`)],
  Network: (one) => effect(one.effect), Direct: (one) => effect(one.direct), Indirect: (one) => effect(one.indirect),
  "Direct share": (one) => percent(one.direct_share), "They differ": (one) => one.p_value != null && pValue(one.p_value),
}, "cards");

/** Each estimate's domains and the studies behind it, drawn once it is opened. The contributions are long, so they are fetched only then. */
function reasons(found, parameters) {
  let behind;
  const fill = (row, { contributions }) => [
    table(row.domains, { Domain: (one) => words(one.name), Rating: (one) => badge(one.rating), Why: (one) => h("span.soft", one.reason) }, "cards.domains"),
    h("p.soft", "From ", contributions.filter((one) => one.subject === row.subject).map((one) => `${one.study} (${(100 * one.share).toFixed(1)}%)`).join(", "), "."),
  ];
  return found.rows.filter((row) => row.evidence !== "reference").map((row) => {
    const place = h("div.stack");
    async function ontoggle() {
      behind ??= get("/rankings/network", { ...parameters, detail: "contributions" }).catch((error) => { behind = null; throw error; });
      place.replaceChildren(...fill(row, await behind));
    }
    return h("details.item", { ontoggle }, h("summary", `${row.subject} against ${row.comparator} `, badge(row.evidence)), place);
  });
}

const studies = (listed) => table(listed, {
  Study: (one) => one.study, Treatments: (one) => one.treatments.join(", "), People: (one) => one.participants && count(one.participants), Why: (one) => one.note && h("span.soft", one.note),
}, "cards");

/** A plot with its downloads. The tables do not wait for it. */
function figure(title, parameters) {
  const [place, path] = [h(`div.${parameters.kind === "network" ? "whole" : ""}`), "/rankings/network/plot"];
  const downloads = ["svg", "png"].map((format) => button(`${title} as ${format.toUpperCase()}`, () => save(`${parameters.kind}.${format}`, path, { ...parameters, format }), "small"));
  plot(title, path, parameters).then((drawn) => { drawn?.lastChild.append(h("div.row", downloads)); place.append(drawn ?? ""); },
    (error) => place.append(empty(`${title}: it could not be drawn`, error.message)));
  return place;
}

function question(asked, found, outcomes) {
  const treatments = found?.rows.map((row) => row.subject) ?? [];
  // Another outcome has other treatments, and perhaps other measures.
  const submit = (chosen) => go("/rankings", { ...studyFilter(asked), ...chosen, ...(chosen.outcome !== asked.outcome && { reference: null, measure: null }), network: true });
  return card("", filters(form("Rank", submit,
    field("What", "predicate", asked.predicate, { list: "effects", required: true }), effectsList(), field("Outcome", "outcome", asked.outcome, { list: "outcomes", required: true }),
    h("datalist", { id: "outcomes" }, outcomes.map((value) => h("option", { value }))),
    choice("Reference", "reference", asked.reference, ["", ...treatments], (name) => name || "default"), choice("Measure", "measure", asked.measure, MEASURES, (name) => name || "default"),
    choice("Method", "method", asked.method, Object.keys(METHODS), (name) => METHODS[name]))),
  h("small", filterInWords(asked) && `Counting only studies ${filterInWords(asked)}. `, link("Show the direct comparisons", "/rankings", { predicate: asked.predicate, outcome: asked.outcome, ...studyFilter(asked) })));
}

export async function networkPage(given) {
  const asked = { predicate: "decreases", ...given };
  const { outcome, predicate, reference, measure, method } = asked;
  const parameters = { outcome, predicate, reference, measure, method, ...studyFilter(asked) };
  let refusal = "Choose an outcome.";
  const refused = (error) => { if (![400, 404].includes(error.status)) throw error; refusal = error.message; };
  const [found, outcomes] = await Promise.all([
    outcome && get("/rankings/network", { ...parameters, detail: ["league", "splits"] }).catch(refused), get("/outcomes", { limit: 200 })]);
  const download = (label, name, format) => button(label, () => save(`${name}.${format}`, "/rankings/network/sheets", { ...parameters, table: name, format }), "small");
  const downloads = found ? [download("Download workbook", "ranking", "xlsx"), download("Ranking as CSV", "ranking", "csv"), download("League table as CSV", "league", "csv")] : [];
  const top = [header("Network of treatments", "Automated estimates: not a CINeMA assessment, nor medical advice. They change no claim's verdict.", ...downloads), question(asked, found || null, outcomes)];
  if (!found) return [top, empty("There is no network to show", refusal)];
  const of = (part) => (found.parts.length > 1 ? `, part ${part.part} of ${found.parts.length}` : "");
  const [pooled, leftOut] = ["pooled", "left out"].map((role) => found.studies.filter((one) => one.role === role));
  return [
    top, found.notes.map((note) => h("p.banner.conflicting", note)),
    found.parts.map((part) => card(`What ${found.predicate} ${found.outcome}${of(part)}`, ranking(found.rows.filter((row) => row.part === part.part), part))),
    figure("Network plot", { ...parameters, kind: "network" }),
    found.parts.map((part) => [figure(`Forest plot${of(part)}`, { ...parameters, kind: "forest", part: part.part }), card(`League table${of(part)}`, league(found, part))]),
    more("Direct beside indirect evidence", splits(found)), more("Why each estimate has its certainty", reasons(found, parameters)),
    more(`${several(pooled.length, "study", "studies")} in the network`, studies(pooled)), leftOut.length > 0 && more(`${several(leftOut.length, "result")} left out`, studies(leftOut)),
  ];
}
