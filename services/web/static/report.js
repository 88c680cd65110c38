// The report on a whole graph: how many edges their own text states, and what is wrong with the rest.

import { get } from "./api.js";
import { address, badge, button, card, claimLink, count, empty, h, header, link, notice, pairs, percent, several, table, words } from "./parts.js";

const PARTS = { stated: ["stated by their own text", "supported"], not_stated: ["not stated by it", "refuted"], without_text: ["with no text of their own", "unverified"], pending: ["not judged yet", "running"] };
const REPAIRS = { turn_round: "turn round", remove: "remove" };
const OPEN_AT_FIRST = 5;
const title = (one) => [one.type, !one.watched && h("span.predicate", " loaded")];

function shares(one) {
  const part = ([name, [label, tone]]) => one[name] > 0 && h(`i.${tone}`, { title: `${count(one[name])} ${label}`, style: { flex: one[name] } });
  return h("div.shares", Object.entries(PARTS).map(part));
}

function example(edge) {
  const given = [edge.right_value, ...pairs(edge.wrong_properties)].filter(Boolean);
  const name = edge.sentence ? h("a.triple", { href: address(`/claim/${edge.claim_id}`) }, edge.sentence, pairs(edge.properties).map((one) => h("span.predicate", ` ${one}`))) : claimLink(edge);
  return h("div.example", h("div", name, " ", badge(edge.verdict)),
    edge.quote ? h("blockquote", edge.quote, " ", h("small", edge.source)) : h("p.soft", edge.verdict_reason),
    given.length > 0 && h("p", "The text gives ", h("b", given.join(", ")), "."));
}

function repair(error) {
  const statement = h("pre", { tabindex: 0 }, h("code", error.cypher));
  async function copy() {
    // A page that is served over plain HTTP has no clipboard.
    getSelection().selectAllChildren(statement);
    await navigator.clipboard?.writeText(error.cypher);
    notice(navigator.clipboard ? "Copied." : "Selected. Press Ctrl+C to copy it.");
  }
  const spared = error.edges - error.repairs;
  return h("details", h("summary", `Cypher to ${REPAIRS[error.repair]} ${several(error.repairs, "edge")}`), statement,
    h("div.row", button("Copy", copy, "small"), h("small", "Edgeproof never runs it. Check the examples, and take a backup first.",
      spared > 0 && ` It leaves ${several(spared, "edge")} that a source or a reviewer backs, or that are negated.`)));
}

function kind(error) {
  const predicates = Object.entries(error.predicates).map(([name, edges]) => `${name} ${count(edges)}`).join(", ");
  return h("div.item.stack", h("div", h("b", `${words(error.source_says)}, ${several(error.edges, "edge")}. `), h("span.soft", error.meaning), predicates && h("div", h("small", `By predicate: ${predicates}`))),
    error.examples.map(example), error.cypher && repair(error));
}

function errors(one, at, chosen) {
  const more = !chosen && one.errors.some((error) => error.edges > error.examples.length) && link("More examples", "/report", { type: one.type });
  return h("details.card.type", { open: at < OPEN_AT_FIRST }, h("summary", title(one), h("span.soft", `: ${count(one.not_stated)} of ${several(one.edges, "edge")} not stated`)),
    h("div.stack", one.note && h("p.soft", one.note), one.errors.map(kind), more));
}

export async function reportPage({ type }) {
  const found = await get("/report", { types: type, examples: type ? 20 : 3 });
  const top = header("Report", "How many edges their own text states, and what is wrong with the rest.", type && link("All types", "/report"));
  if (!found.edges) return [top, empty("No edges yet", "Run ", h("code", "edgeproof watch --dry-run"), " on your graph, or ", link("upload triples", "/upload"), ".")];
  const tile = ([name, [label, tone]]) => (found[name] > 0 || name.endsWith("stated")) && h(`div.card.${tone}`, h("b", count(found[name])), label);
  const stated = (one) => one.stated + one.not_stated > 0 ? h("span.nowrap", `${count(one.stated)} of ${count(one.stated + one.not_stated)} `, h("small", percent(one.stated / (one.stated + one.not_stated)))) : h("span.soft", one.without_text ? "no text" : "not judged yet");
  const summary = table(found.types, {
    Type: (one) => h("a", { href: address("/report", { type: one.type }) }, title(one)), Edges: (one) => count(one.edges), Stated: stated, Shares: shares,
    "Commonest errors": (one) => one.errors.slice(0, 3).map((error) => `${words(error.source_says)} ${count(error.edges)}`).join(", ") || null,
  }, "cards");
  const advice = found.without_text > 0 && h("small", "An edge's own text is its passage, or the chunks that ", h("code", "edgeproof watch --documents"), " names.");
  const more = found.more > 0 && h("small", `${several(found.more, "more type")} with fewer errors. `, h("code", "edgeproof report --limit 1000"), " lists them.");
  return [top, h("div.tiles", Object.entries(PARTS).map(tile)), card("By relationship type", summary, advice, more),
    found.types.filter((one) => one.errors.length || one.note).map((one, at) => errors(one, at, type))];
}
