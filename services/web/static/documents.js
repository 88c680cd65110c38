// Documents, and annotating one over the model's output.

import { get, post } from "./api.js";
import { extract } from "./jobs.js";
import { badge, button, card, count, decidedBy, empty, field, form, h, header, link, said, table, undoButton, words } from "./parts.js";

const PAGE = 50;

export async function documentsPage({ after }) {
  const found = await get("/documents", { after, limit: PAGE });
  const columns = {
    Document: (d) => link(d.title ?? d.id, `/document/${d.key}`), Id: (d) => h("span.soft", d.id), Year: (d) => d.facts.year,
    Design: (d) => words(d.facts.design), People: (d) => d.facts.participants && count(d.facts.participants),
  };
  const more = found.length === PAGE && link("Next page", "/documents", { after: found.at(-1).key });
  return [header("Documents"), found.length ? card("", table(found, columns), more) : empty("No documents yet", link("Upload papers", "/upload"), " to use them as evidence.")];
}

/** The text cut at the ends of all spans, with what lies in one marked. */
function marked(characters, spans, focus) {
  const cuts = [...new Set([0, characters.length, ...[...spans, focus].flatMap((span) => (span ? [span.start, span.end] : []))])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, at) => {
    const [start, piece] = [cuts[at], characters.slice(cuts[at], end).join("")];
    const within = (span) => span && span.start <= start && end <= span.end;
    return within(focus) ? h("mark", { "data-show": true }, piece) : spans.some(within) ? h("mark.kept", piece) : piece;
  });
}

function selected(container) {
  const range = getSelection().rangeCount && getSelection().getRangeAt(0);
  if (!range || range.collapsed || !container.contains(range.commonAncestorContainer)) return null;
  const before = range.cloneRange();
  before.setStart(container, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const start = Array.from(before.toString()).length;
  return { start, end: start + Array.from(range.toString()).length, text: range.toString() };
}

const tripleFields = (one = {}) => ["subject", "predicate", "object"].map((end) => field(end[0].toUpperCase() + end.slice(1), end, one[end], { required: true, size: 11 }));

export async function documentPage(asked, key) {
  const paper = await get("/document", { name: key });
  const characters = Array.from(paper.text);
  const [text, list, adding] = [h("div.card.text"), h("div.stack"), h("div")];
  let mentions = [];
  let focus = asked.start && { start: Number(asked.start), end: Number(asked.end) };

  function paint(span = focus) {
    text.replaceChildren(...marked(characters, mentions.filter((one) => one.kept), (focus = span)));
  }
  function reveal(span) {
    paint(span);
    text.querySelector("[data-show]")?.scrollIntoView({ block: "nearest" });
  }
  async function annotate(annotation) {
    await post("/annotations", annotation);
    await load();
  }
  function item(one) {
    const act = (action) => () => annotate({ action, mention: one.mention });
    const edit = () => buttons.replaceWith(form("Save", (given) => annotate({ action: "edit", mention: one.mention, ...given }), tripleFields(one)));
    const buttons = h("div.row", button("Keep", act("keep"), "small"), button("Delete", act("delete"), "small"), button("Edit", edit, "small"),
      button("Show", () => reveal(one), "small"), one.decision && [decidedBy(one.decision), undoButton(one.decision, load)]);
    const state = one.decision ? (one.kept ? "kept" : "deleted") : !one.kept && "rejected";
    return h("div.item.stack", h("div", one.claim_id ? h("a.triple", { href: `#/claim/${one.claim_id}` }, said(one)) : said(one), " ",
      badge(state), " ", badge(one.verdict), " ", one.standing !== "own" && badge(one.standing), !one.decision && one.rejected && h("div", h("small", one.rejected))), buttons);
  }
  async function load() {
    mentions = await get("/mentions", { document: key });
    adding.replaceChildren(h("small", "Select text in the document to add a triple."));
    const none = h("p.soft", "Nothing has been extracted from it. ", button("Extract claims", () => extract([key]), "small"));
    list.replaceChildren(...(mentions.length ? mentions.map(item) : [none]));
    paint();
  }
  text.addEventListener("mouseup", () => {
    const span = selected(text);
    const add = (given) => annotate({ action: "add", document: key, start: span.start, end: span.end, ...given });
    if (span) adding.replaceChildren(h("div.stack", h("blockquote", span.text), form("Add", add, tripleFields())));
  });
  await load();
  const spans = Object.fromEntries(paper.appraisal.map((fact) => [fact.name, fact]));
  const fact = ([name, value]) => (spans[name] ? button(`${words(name)}: ${words(value)}`, () => reveal(spans[name]), "small") : h("small", `${words(name)}: ${words(value)}`));
  return [
    header(paper.title ?? paper.id, paper.names.slice(0, 3).join(" · ")),
    h("div.row", paper.retracted && h("span.badge.rejected", "retracted"), Object.entries(paper.facts).map(fact)),
    h("div.columns", text, h("section.card.scroll", h("h2", "Triples"), h("div.stack", adding, list))),
  ];
}
