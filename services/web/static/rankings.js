// The summary of findings: what changes an outcome, by how much, and how sure that is.

import { get, save } from "./api.js";
import { effectsList, nothingYet } from "./lists.js";
import { address, badge, button, card, choice, design, DESIGNS, effect, empty, field, filters, form, go, grade, h, header, link, percent, plot, several, table, words } from "./parts.js";

const MOST_ROWS = 200;
const NOT_PEOPLE = { animal: "in animals", in_vitro: "in vitro" };
const line = (...content) => content.some(Boolean) && h("div", h("small", content));

/** The part of a ranking's question that chooses studies. */
export const studyFilter = ({ design: kind, since, until, humans }) => ({ design: kind, since, until, humans });
export const filterInWords = ({ design: kind, since, until, humans }) =>
  [kind && `of the design “${design(kind)}”`, since && `since ${since}`, until && `until ${until}`, humans && "in people"].filter(Boolean).join(", ");
export const finding = (row) => badge(row.finding);
/** What the studies show, where the finding has not already said it. */
export const conclusion = (row) => row.effect_conclusion !== row.finding && line(row.effect_conclusion);
export const confirmed = (row) => row.effect_confirmed != null && row.effect_confirmed < 1 && line(`${percent(row.effect_confirmed)} confirmed`);

/** The pooled effect, with the studies and people that it is of if those are not all. */
export function pooledEffect({ effect: found, participants, evidence_studies: studies }) {
  const isPart = found && participants && found.participants !== participants && found.studies < studies;
  return found && [effect(found), line(isPart && `From ${found.studies} of ${several(studies, "study", "studies")}${found.participants ? `, ${several(found.participants, "person", "people")}` : ""}`)];
}

export function absolute(risks) {
  if (!risks) return null;
  const perThousand = (risk) => (1000 * risk).toFixed(risks.control_risk < 0.01 ? 1 : 0);
  return [h("div.nowrap", `${perThousand(risks.risk)} instead of ${perThousand(risks.control_risk)}`), line(`${perThousand(risks.ci_low)} to ${perThousand(risks.ci_high)}`)];
}

/** How many studies there are, and in whom. Animals and cultures are not counted as people. */
export function evidence(row) {
  if (!row.evidence_studies) return null;
  if (row.evidence_basis !== "studies") return several(row.evidence_studies, "source");
  const whom = NOT_PEOPLE[row.study_kind] ?? (row.participants && several(row.participants, "person", "people"));
  return [h("div.nowrap", several(row.evidence_studies, "study", "studies")), whom && h("div.nowrap", h("small", whom))];
}

function findings(rows, asked) {
  const why = (row) => row.domains.filter((one) => one.rating.endsWith("serious") && one.rating !== "not serious").map((one) => one.reason).join(" ");
  return table(rows, {
    Intervention: (row) => [
      h("a.triple", { href: address(`/claim/${row.claim_id}`, asked) }, row.subject, row.comparator && h("span.predicate", ` against ${row.comparator}`)),
      line(row.analysis), line(row.also_named?.length > 0 && `Also named ${row.also_named.join(", ")}`), line(row.populations.slice(0, 2).join("; ")),
    ],
    Finding: (row) => [finding(row), conclusion(row), line(row.uncontrolled && "uncontrolled")],
    Effect: pooledEffect,
    ...(rows.some((row) => row.absolute) && { "In 1,000 people": (row) => absolute(row.absolute) }),
    Evidence: evidence,
    Certainty: (row) => [grade(row), confirmed(row), row.lowered_for.length > 0 && h("div", { title: why(row) }, h("small", `Lowered for ${row.lowered_for.join(", ")}`))],
    "In plain words": (row) => h("span.soft", row.summary ?? row.verdict_reason),
  }, "cards.findings");
}

/** Says which part of the question found nothing, by asking again without each. */
async function nothingRanked(asked, outcomes) {
  const { predicate, outcome } = asked;
  const offer = (names, to) => h("span.chips", names.map((name) => link(words(name), "/rankings", to(name))));
  if (!outcome) return empty("Choose an outcome", offer(outcomes.slice(0, 16), (name) => ({ ...asked, outcome: name })));
  const again = (parameters) => get("/rankings", { outcome, any_direction: true, limit: 50, ...parameters });
  if ((filterInWords(asked) || asked.within) && (await again({ predicate })).length) {
    return empty("No study passes the filter", `There is none ${filterInWords(asked) || `of ${asked.within}`}. `, link("Rank on all studies", "/rankings", { predicate, outcome }));
  }
  const others = [...new Set((await again()).map((row) => row.predicate))];
  if (others.length) return empty(`No claim about ${outcome} has the predicate “${predicate}”`, offer(others, (name) => ({ predicate: name, outcome })));
  const near = await get("/outcomes", { like: outcome, limit: 6 });
  return empty(`No claim has the outcome “${outcome}”`, offer(near.length ? near : outcomes.slice(0, 6), (name) => ({ ...asked, outcome: name })));
}

/** Each class's rows under its name, which opens it. The rows that are in no class come last. */
function byClass(classes, asked) {
  const isClass = ({ name, rows }) => rows.length > 1 || rows[0].subject !== name;
  const alone = classes.filter((one) => !isClass(one)).flatMap((one) => one.rows);
  return [
    classes.filter(isClass).map(({ name, rows }) => [h("h3", link(name, "/rankings", { ...asked, within: name })), findings(rows, asked)]),
    alone.length > 0 && [alone.length < classes.length && h("h3", "In no class"), findings(alone, asked)],
  ];
}

export async function rankingsPage(given) {
  const asked = { predicate: "decreases", ...given };
  const parameters = { ...asked, any_direction: true };
  const [rows, outcomes] = await Promise.all([asked.outcome ? get(asked.classes ? "/rankings/classes" : "/rankings", { ...parameters, limit: MOST_ROWS }) : [], get("/outcomes", { limit: 200 })]);
  const download = (label, sheet, format) => button(label, () => save(`${sheet}.${format}`, "/rankings/sheets", { ...parameters, sheet, format }), "small");
  const downloads = rows.length ? [download("Download workbook", "findings", "xlsx"), download("Findings as CSV", "findings", "csv"), download("Studies as CSV", "studies", "csv"),
    download("For RevMan", "revman", "csv"), download("For netmeta", "netmeta", "csv")] : [];
  const top = [
    header("Rankings", "Automated estimates: not a GRADE assessment, nor medical advice.", ...downloads),
    card("", filters(form("Rank", (chosen) => go("/rankings", chosen),
      field("What", "predicate", asked.predicate, { list: "effects", required: true }), effectsList(), field("Outcome", "outcome", asked.outcome, { list: "outcomes", required: true }),
      h("datalist", { id: "outcomes" }, outcomes.map((value) => h("option", { value }))), choice("Design", "design", asked.design, ["", ...DESIGNS], design),
      field("Since", "since", asked.since, { type: "number", min: 1000, max: 3000 }), choice("Sort by", "sort", asked.sort, ["certainty", "effect"]),
      h("div.ticks", field("Humans only", "humans", asked.humans, { type: "checkbox" }), field("By class", "classes", asked.classes, { type: "checkbox" }), field("As a network", "network", false, { type: "checkbox" })))),
    asked.within && h("small", `Only kinds of ${asked.within}. `, link("Show all", "/rankings", { ...asked, within: null }))),
  ];
  if (!outcomes.length) return [top, nothingYet()];
  if (!rows.length) return [top, await nothingRanked(asked, outcomes)];
  const first = (one) => (asked.classes ? one.rows[0] : one);
  const tables = [...Map.groupBy(rows, (one) => first(one).outcome).values()]
    .map((found) => card(`What ${words(asked.predicate)} ${first(found[0]).object}`, (asked.classes ? byClass : findings)(found, asked)));
  const cut = rows.length === MOST_ROWS && h("small", `Only the first ${MOST_ROWS} rows are shown. The downloads have them all.`);
  const chart = h("div"); // The table does not wait for it.
  plot("Chart", "/rankings/chart", parameters).then((drawn) => chart.append(drawn ?? ""), (error) => chart.append(empty("The chart could not be drawn", error.message)));
  const headToHead = !asked.classes && rows.some((row) => row.comparator && row.effect)
    && h("small", "To weigh the comparisons together, ", link("rank them as a network", "/rankings", { predicate: asked.predicate, outcome: asked.outcome, ...studyFilter(asked), network: true }), ".");
  return [top, tables, cut, headToHead, chart];
}
