// One claim: its evidence, how it was judged, and what surrounds it.

import { get, pause, post } from "./api.js";
import { badge, button, card, count, decidedBy, design, effect, go, grade, h, keepFresh, link, oneAtATime, percent, plot, refresh, said, score, several, table, undoButton, verdict, when, words } from "./parts.js";
import { moderators } from "./moderators.js";
import { claimResults } from "./results.js";
import { absolute, confirmed, evidence, filterInWords, finding, pooledEffect, studyFilter } from "./rankings.js";
import { retractButton } from "./retract.js";

const CONTEXT = 160;

/** A quoted row of a table, under the row that heads it. `text` is the document's characters. */
function tableQuote({ passage, start }, text) {
  const cells = (line) => line.trim().replace(/^\||\|$/g, "").split("|").map((cell) => cell.trim());
  const above = text.slice(0, start).join("").split("\n\n").at(-1).split("\n").filter((line) => line.startsWith("|") && /[^|\s:-]/.test(line));
  const row = (line, cell) => h("tr", cells(line).map(cell));
  return h("blockquote.wide", h("table.quoted", above.length > 0 && h("thead", row(above[0], (cell) => h("th", cell))),
    h("tbody", passage.split("\n").map((line) => row(line, (cell) => h("td", cell && h("mark", cell)))))));
}

/** The passages that judges read, each within its document's text. */
async function passages(claim, most = 20) {
  const read = claim.attestations.filter((a) => a.origin === "judge" && a.passage);
  const chosen = [...read.filter((a) => a.stance !== "neutral"), ...read.filter((a) => a.stance === "neutral").slice(0, 3)].slice(0, most);
  if (!chosen.length) return h("p.soft", "No passage addresses it. ", link("Add documents", "/upload"), " that might.");
  const keys = [...new Set(chosen.map((a) => a.document_key).filter(Boolean))];
  const documents = new Map(await Promise.all(keys.map(async (name) => [name, await get("/document", { name }).catch(() => null)])));
  return chosen.map((a) => {
    const stored = documents.get(a.document_key);
    const text = Array.from(stored?.text ?? ""); // Offsets count code points.
    const before = text.slice(Math.max(0, a.start - CONTEXT), a.start).join("").split("\n").at(-1);
    const after = text.slice(a.end, a.end + CONTEXT).join("").split("\n")[0];
    const source = stored ? link(stored.title ?? a.source, `/document/${a.document_key}`, { start: a.start, end: a.end }) : a.source;
    const about = [stored?.title && a.source, design(a.facts.design), words(a.finding), a.control && `against ${a.control}`].filter(Boolean).join(" · ");
    const whole = (piece, partWord) => (piece.length < CONTEXT ? piece : piece.replace(partWord, "…"));
    const quote = a.passage.startsWith("|") ? tableQuote(a, text) : h("blockquote.context", whole(before, /^\S*/), h("mark", a.passage), whole(after, /\S*$/));
    const stance = a.unsided ? "" : a.stance;
    return h(`div.${stance}`, badge(stance), " ", source, " ", h("small", about), quote);
  });
}

/** What a reviewer decides on: the passages, and the studies if rows give their results. `blind` hides which side each is on. */
export async function grounds(claim, blind) {
  const quoted = claim.attestations.some((one) => one.origin === "judge" && one.passage);
  const found = claim.evidence_basis === "studies" && !(quoted && claim.attestations.every((one) => one.origin !== "row"))
    ? (await get(`/claims/${claim.claim_id}/explanation`)).studies : [];
  const columns = { Study: study, ...(!blind && { Stance: (s) => badge(s.stance) }), Size: (s) => s.participants && count(s.participants), Effect: (s) => effect(s.effect) ?? words(s.direction) };
  const read = { attestations: claim.attestations.map((one) => ({ ...one, unsided: blind })) };
  return [found.length > 0 && table(found, columns, "cards"), (quoted || !found.length) && await passages(read, 5)];
}

async function reviewed(claimId, label, note = "", replaces) {
  const decision = await post(`/claims/${claimId}/reviews`, { verdict: label, note }, { replaces });
  for (let tries = 0; tries < 10 && (await get(`/claims/${claimId}`)).verdict_state === "pending"; tries++) await pause(200);
  return decision;
}

function drawing(claim, { claims, more }) {
  const centre = { [claim.subject.toLowerCase()]: [235, 150], [claim.object.toLowerCase()]: [385, 150] };
  const clip = (name) => (name.length > 20 ? `${name.slice(0, 19)}…` : name);
  const node = (name, [x, y], anchor, dx, dy) => [h("circle", { cx: x, cy: y, r: 6 }), h("text", { x: x + dx, y: y + dy, "text-anchor": anchor }, clip(name))];
  const edge = (one, [x1, y1], [x2, y2], ...rest) => h(`g.${one.verdict ?? "pending"}.${one === claim ? "own" : ""}`,
    { onclick: () => go(`/claim/${one.claim_id}`), style: { cursor: "pointer" } },
    h("title", `${one.subject} ${one.predicate} ${one.object}: ${one.verdict ?? "pending"}`), h("line", { x1, y1, x2, y2 }), rest);
  const ends = Object.keys(centre);
  const sides = ends.map((end) => claims.filter((one) => [one.subject, one.object].some((name) => name.toLowerCase() === end)));
  sides[1] = (sides[1] ?? []).filter((one) => !sides[0].includes(one));
  const spokes = ends.map((end, side) => sides[side].map((one, at, all) => {
    const place = [side ? 470 : 150, 150 + (at - (all.length - 1) / 2) * Math.min(56, 270 / all.length)];
    const name = one.subject.toLowerCase() === end ? one.object : one.subject;
    const label = h("text.soft", { x: place[0] + (side ? 10 : -10), y: place[1] + 11, "text-anchor": side ? "start" : "end", opacity: 0.6 }, clip(words(one.predicate)));
    return edge(one, centre[end], place, node(name, place, side ? "start" : "end", side ? 10 : -10, -1), label);
  }));
  const [from, to = from] = Object.values(centre);
  const own = edge(claim, from, to, node(claim.subject, from, "start", 0, -14), node(claim.object, to, "end", 0, 24));
  const picture = h("svg.graph", { viewBox: "0 0 620 300", role: "img", "aria-label": "The claim's neighbourhood" }, spokes, own);
  return [picture, h("small", `Edges have their verdict's colour.${more ? " There are more than are drawn." : ""}`)];
}

function steps(claim) {
  const stated = claim.attestations.filter((a) => a.origin !== "judge");
  const origin = (a) => ({
    row: `${a.file} line ${a.line}${a.source ? `, citing ${a.source}` : ""}`,
    edge: "a watched edge",
    extraction: `${a.source}, by ${a.model ?? "a person"} (${a.pass_name}${a.standing === "own" ? "" : `, ${a.standing}`})`,
  })[a.origin] + (a.retracted ? " (retracted)" : "");
  const [last] = claim.history;
  const step = (name, ...text) => h("li", h("b", name), " ", text);
  const votes = last?.judgements.length > 0 && table(last.judgements, {
    Judge: (j) => j.judge, Vote: (j) => badge(j.stance ?? "failed"), True: (j) => percent(j.probability), Why: (j) => h("span.soft", j.reason),
  });
  return h("ol.steps",
    step("Stated", `by ${stated.slice(0, 5).map(origin).join("; ")}${stated.length > 5 ? ` and ${stated.length - 5} more` : ""}.`),
    last ? [
      step("Searched", `${several(last.documents.length, "document")}, and read ${several(claim.attestations.length - stated.length, "passage")}.`),
      step("Judged", votes || "by nobody: there was nothing to read."),
      step("Concluded", `${last.verdict}, by ${last.verdict_method}.`),
      step("Scored", `${score(last.evidence_score)} on ${claim.evidence_basis === "none" ? "no evidence" : claim.evidence_basis}, by ${claim.evidence_model}.`),
    ] : step("Waiting", claim.error ?? "to be judged."));
}

const study = (s) => [
  s.document_key ? link(s.name, `/document/${s.document_key}`) : s.name,
  h("div", h("small", [design(s.facts.design), s.facts.population, s.facts.dose, s.facts.form, s.facts.duration].filter(Boolean).join(", "))),
  s.note && h("div", h("small", `${{ "left out": "Left out", pooled: "Pooled" }[s.role] ?? "Not pooled"}: ${s.note}`)),
];

function studies({ studies: found, domains, downgrades, effect: pooled, note }, turned) {
  const columns = {
    Study: study,
    ...(turned ? { Found: (s) => badge(s.direction) } : { Stance: (s) => badge(s.stance) }),
    Size: (s) => s.participants && count(s.participants), Effect: (s) => effect(s.effect),
    ...(pooled?.studies > 1 && { Weight: (s) => s.weight != null && `${s.weight.toFixed(1)}%`, "Pooled without it": (s) => effect(s.effect_without) }),
    ...(found.length > 1 && { "Score without it": (s) => score(s.score_without) }),
  };
  const points = (domain) => downgrades.find((one) => domain.name.endsWith(one.reason) && domain.name !== "publication_bias")?.points;
  const rated = table(domains, {
    Domain: (one) => words(one.name), Rating: (one) => badge(one.rating), Why: (one) => h("span.soft", one.reason), "Score, if mended": (one) => points(one) && `+${points(one).toFixed(2)}`,
  }, "cards.domains");
  const weak = downgrades.filter((one) => one.reason === "design").map((one) => h("p", h("b", `−${one.points.toFixed(2)} for design. `), one.detail));
  return [
    card("Studies", table(found, columns, "cards"), pooled?.studies > 1 && h("small", `Method: ${pooled.method}.`)),
    card("Why this grade", rated, weak, h("small", note)),
  ];
}

/** Every source that states the claim or was read for it, each of which can be retracted. */
function sources(claim) {
  const real = claim.attestations.filter((one) => one.source && (one.origin !== "judge" || one.document_key));
  const line = ([name, found]) => {
    const [key, retracted] = [found.find((one) => one.document_key)?.document_key, found.some((one) => one.retracted)];
    return h("div.row.spread", h("span", key ? link(name, `/document/${key}`) : name, " ", retracted && badge("retracted")), retractButton(name, retracted, "small"));
  };
  return real.length > 0 && card("Sources", h("div.stack.scroll", [...Map.groupBy(real, (one) => one.source)].map(line)));
}

function history(claim) {
  return table(claim.history, {
    Cause: (past) => [past.job && past.cause ? link(past.cause, `/job/${past.job}`) : past.cause ?? h("span.soft", "Not recorded"), h("div", h("small", `${when(past.at)} · ${past.verdict_method}`))],
    Verdict: (past) => badge(past.verdict), Score: (past) => score(past.evidence_score),
  });
}

function yourReview(claim) {
  const [id, alone] = [claim.claim_id, oneAtATime()];
  const note = h("input", { placeholder: "A note, if you like", "aria-label": "Note" });
  const replaces = claim.reviews.find((one) => !one.undone_by)?.id ?? "none";
  const decide = (label, name) => button(name, alone(async () => { await reviewed(id, label, note.value, replaces); refresh(); }));
  const release = claim.gate === "quarantined" && button("Release", async () => { await post(`/claims/${id}/release`); refresh(); });
  const review = (one) => h("div.row", badge(one.value.verdict), one.value.note, decidedBy(one), one.undone_by ? h("small", `undone by ${one.undone_by}`) : undoButton(one));
  const earlier = claim.earlier_reviews.filter((one) => !one.undone_by).map((one) => h("div.row", h("small", "Before this edge's dates or amounts changed:"), badge(one.value.verdict), one.value.note, decidedBy(one)));
  return card("Your review", h("div.row", note, decide("supported", "True"), decide("refuted", "False"), decide("unverified", "Unsure"), release), claim.reviews.map(review), earlier);
}

/** The pooled effect, the evidence and the certainty, as a ranking's row has them. */
function figures(row) {
  const shown = { Conclusion: row.effect_conclusion, Effect: pooledEffect(row), "In 1,000 people": absolute(row.absolute), Evidence: evidence(row), Certainty: [grade(row), confirmed(row)] };
  return h("dl.figures", Object.entries(shown).map(([name, value]) => value && h("div", h("dt", name), h("dd", value))));
}

function heading(claim, explanation, row) {
  const [last] = claim.history;
  const hasEvidence = claim.verdict && claim.evidence_basis !== "none";
  const likely = hasEvidence && claim.verdict_method !== "review" && h("span.soft", `${percent(claim.verdict_probability)} likely true`);
  return h("header.stack", h("h1", said(claim)), claim.sentence && h("blockquote", claim.sentence),
    h("div.row", verdict(claim), row ? row.finding !== claim.verdict && finding(row) : claim.effect_conclusion === "inconclusive" && badge("inconclusive"), badge(claim.gate), likely, claim.verdict && !explanation && grade(claim)),
    h("p", claim.verdict_reason ?? claim.error ?? "It is being judged."), claim.history.length > 1 && last.cause && h("p.soft", `Last change: ${last.cause}`));
}

/** The heading for a ranking's question that is not the stored claim's own: another direction, or only some studies. */
function questionHeading(claim, row, asked) {
  const only = filterInWords(asked);
  return h("header.stack", h("h1", said({ ...claim, predicate: asked.predicate })),
    h("div.row", finding(row), only && h("span.soft", `Counting only studies ${only}`)), h("p", row.summary ?? row.verdict_reason),
    h("p.soft", "The stored claim is ", link(`${claim.subject} ${words(claim.predicate)} ${claim.object}`, `/claim/${claim.claim_id}`), `, which on all studies is ${claim.verdict}.`));
}

/** `asked` is the question of the ranking that led here, if one did. The page then answers that same question. */
export async function claimPage(asked, id) {
  const [claim, around] = await Promise.all([get(`/claims/${id}`), get(`/claims/${id}/neighbourhood`)]);
  const [graded, filter] = [claim.evidence_basis === "studies", studyFilter(asked)];
  const narrowed = Boolean(filterInWords(asked));
  const other = claim.verdict && asked.predicate && (narrowed || asked.predicate !== claim.predicate);
  const explaining = claim.verdict && (graded || other) && get(`/claims/${id}/explanation`, { predicate: asked.predicate, ...filter });
  const row = explaining && await (other ? explaining : explaining.catch(() => null));
  const explanation = graded && row;
  const counted = narrowed && row ? claim.attestations.filter((one) => row.studies.some((study) => study.source === one.source)) : claim.attestations;
  // A stance is towards the stored claim, and would mislead under the opposite question.
  const turned = other && asked.predicate !== claim.predicate;
  const read = { attestations: counted.map((one) => ({ ...one, unsided: turned })) };
  const papers = narrowed ? { document: row.studies.map((one) => one.document_key).filter(Boolean) } : { claim: id };
  const [quotes, forest, bias] = await Promise.all([
    (!graded || counted.some((one) => one.origin === "judge" && one.passage)) && claim.verdict && passages(read), graded && plot("Forest plot", `/claims/${id}/forest`, filter),
    graded && papers.document?.length !== 0 && plot("Risk of bias", "/readings/bias", papers).catch(() => null),
  ]);
  const results = !other && await claimResults(claim).catch(() => null);
  const top = other ? questionHeading(claim, row, asked) : heading(claim, explanation, asked.predicate && row);
  if (claim.verdict_state === "pending") keepFresh(top, async () => (await get(`/claims/${id}`)).verdict_state !== "pending" && refresh());
  const found = [
    asked.outcome && h("div", link("← Back to the ranking", "/rankings", asked)), top,
    explanation && card("", !other && row.summary && h("p", h("b", row.summary)), figures(row)),
    forest, explanation && [studies(explanation, turned), moderators(explanation, filter)], results, quotes && card("Passages", quotes), bias,
  ];
  if (other) return [found, sources({ attestations: counted })];
  return [found, h("div.columns",
    h("div.sections", yourReview(claim), sources(claim), claim.verdict && card("History", history(claim))),
    h("div.sections", card("How it was validated", steps(claim)), around.claims.length > 0 && card("Neighbourhood", drawing(claim, around))))];
}
