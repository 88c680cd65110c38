// The overview, and the pages that find claims.

import { get, post, postExactly } from "./api.js";
import { address, card, choice, claimLink, count, effect, effectOf, empty, field, filters, form, go, grade, h, header, link, PAGE, pager, several, table, verdict, words } from "./parts.js";

const VERDICTS = ["supported", "conflicting", "refuted", "unverified"];
/** With more claims, the overview is shown before its counts are ready. */
const QUICKLY_COUNTED = 50_000;
const EFFECTS = ["decreases", "increases", "has_no_effect_on"];
export const effectsList = () => h("datalist", { id: "effects" }, EFFECTS.map((value) => h("option", { value })));
export const claimTable = (claims) => table(claims, {
  Claim: claimLink, Verdict: verdict,
  ...(claims.some((one) => one.effect_conclusion) && { Conclusion: (one) => one.effect_conclusion }), ...(claims.some(effectOf) && { Effect: (one) => effect(effectOf(one)) }),
  Certainty: (one) => one.verdict && grade(one), Sources: (one) => one.evidence_studies || null,
}, "cards");
export const nothingYet = () => empty("No claims yet", link("Upload papers or triples", "/upload"), ", or run ", h("code", "edgeproof demo"), " to see an example.");

export async function overviewPage() {
  const status = await get("/status", { wait: 60 });
  const waiting = Object.entries(status.waiting).filter(([, n]) => n).map(([lane, n]) => `${count(n)} ${lane}`);
  const state = status.paused ? "Validation is paused." : !status.ready ? "Some workers are not running." : waiting.length ? `Waiting: ${waiting.join(", ")}.` : "Nothing is waiting.";
  const top = header("Overview", `${several(status.claims, "claim")} and ${several(status.documents, "document")}. ${state}`);
  if (!status.claims) return [top, nothingYet(), card("Or check one claim", checkForm())];
  if (status.claims <= QUICKLY_COUNTED) return [top, ...await counts()];
  const later = h("p.soft", "Counting the verdicts…");
  counts().then((parts) => later.replaceWith(...parts), (error) => later.replaceWith(empty("The verdicts could not be counted", error.message)));
  return [top, later];
}

async function counts() {
  const [{ rows }, queue] = await Promise.all([post("/query", { name: "verdicts_by_predicate", parameters: { negated: true } }), get("/review-queue", { limit: 6 })]);
  const total = (found) => found.reduce((sum, row) => sum + row.claims, 0);
  const having = (found, name) => total(found.filter((row) => row.verdict === name));
  const tile = (name) => h(`a.card.${name}`, { href: address("/claims", { verdict: name }) }, h("b", count(having(rows, name))), name);
  const predicates = [...Map.groupBy(rows, (row) => row.predicate)].sort((a, b) => total(b[1]) - total(a[1])).slice(0, 12);
  const shares = (found) => h("div.shares", VERDICTS.filter((name) => having(found, name)).map((name) => h(`i.${name}`, { title: `${having(found, name)} ${name}`, style: { flex: having(found, name) } })));
  const byPredicate = table(predicates, { Predicate: ([name]) => link(words(name), "/claims", { predicate: name }), Claims: ([, found]) => count(total(found)), Verdicts: ([, found]) => shares(found) });
  const doubtful = queue.length ? [table(queue, { Claim: claimLink, Verdict: verdict }), link("Start reviewing", "/review")] : h("p.soft", "Every judged claim has been reviewed.");
  return [h("div.tiles", VERDICTS.map(tile)), h("div.columns", card("By predicate", byPredicate), card("Most in need of review", doubtful))];
}

/** Asks for one claim, and leads to its page, which waits for the verdict. */
function checkForm() {
  async function check(row) {
    const { claims: [claim], rejections } = await post("/claims", { rows: [row] });
    if (!claim) throw new Error(rejections[0].reason);
    go(`/claim/${claim.claim_id}`);
  }
  const part = (label, name, placeholder, more) => field(label, name, "", { placeholder, required: name !== "comparator", ...more });
  return filters(form("Check", check, part("What", "subject", "oatmeal"), part("Does what", "predicate", "decreases", { list: "effects" }), effectsList(),
    part("To what", "object", "LDL cholesterol"), part("Against, if anything", "comparator")));
}

export async function claimsPage(asked) {
  const [offset, wanted] = [Number(asked.offset ?? 0), asked.verdict?.split(",") ?? []];
  const { total, claims, note } = await get("/listings/claims", { sort: "any", ...asked, verdict: wanted, limit: PAGE });
  const tick = (name) => field(name, "verdict", wanted.includes(name), { type: "checkbox", value: name });
  const find = (given, sent) => go("/claims", { ...given, verdict: new FormData(sent).getAll("verdict").join(), job: asked.job });
  const search = filters(form("Search", find,
    field("Any words", "text", asked.text, { type: "search" }), field("Subject", "subject", asked.subject), field("Predicate", "predicate", asked.predicate),
    field("Object", "object", asked.object), choice("Held at the gate", "gate", asked.gate, ["", "quarantined", "rejected"]),
    choice("Sort by", "sort", asked.sort, ["any", "name", "certainty", "newest"]), h("fieldset.ticks", { "aria-label": "Verdicts" }, VERDICTS.map(tick))));
  const ofJob = asked.job && h("small", "Only the claims of ", link("one job", `/job/${asked.job}`), ". ", link("Search all claims", "/claims", { ...asked, job: null, offset: null }));
  const pages = pager(offset, claims.length, total, "claim", (to) => address("/claims", { ...asked, offset: to }));
  const none = Object.keys(asked).length ? empty("No claim matches", "Try fewer words or filters.") : nothingYet();
  const checking = h("details.card", { open: !total && !Object.keys(asked).length }, h("summary", "Check a new claim"), checkForm());
  return [header("Claims"), checking, card("", search, ofJob, note && h("small", note)), claims.length ? card("", claimTable(claims), pages) : none];
}

export async function cypherPage() {
  const named = await get("/queries");
  const box = h("textarea", { "aria-label": "Cypher", spellcheck: "false" }, "MATCH (a:Entity)-[r]->(b:Entity)\nRETURN a.name, type(r), b.name, r.verdict, r.evidence_grade LIMIT 25");
  const result = h("div");
  async function run(request) {
    try {
      const { columns, rows, truncated } = await postExactly("/query", { ...request, limit: 500 });
      const cell = (name) => (row) => (typeof row[name] === "object" && row[name] ? JSON.stringify(row[name]) : String(row[name] ?? ""));
      const shown = table(rows, new Map(columns.map((name) => [name, cell(name)])));
      result.replaceChildren(rows.length ? card(`${truncated ? "The first " : ""}${rows.length} rows`, shown) : empty("No rows"));
    } catch (error) {
      result.replaceChildren(empty("The query did not run", error.message));
    }
  }
  box.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run({ cypher: box.value }));
  const offer = ([name, text]) => !/\$(claim_id|network)/.test(text) && h("button", { type: "button", onclick: () => run({ name }) }, words(name));
  const buttons = h("div.row", h("button.main", { onclick: () => run({ cypher: box.value }) }, "Run"), Object.entries(named).map(offer));
  return [header("Cypher", "Queries that only read. Ctrl+Enter runs one."), card("", box, buttons), result];
}
