// One document's text beside its results and its triples.

import { triplesPanel } from "./annotations.js";
import { get } from "./api.js";
import { badge, button, h, header, words } from "./parts.js";
import { readingPanels } from "./results.js";
import { retractButton } from "./retract.js";

/** The text cut at the ends of all spans, with what lies in one marked. */
export function marked(characters, spans, focus) {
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

export async function documentPage(asked, key) {
  const paper = await get("/document", { name: key });
  const characters = Array.from(paper.text);
  const [text, facts, side] = [h("div.card.text"), h("div.row"), h("section.card.scroll.beside")];
  const [triples, drafts] = [triplesPanel(key), new Map()];
  let [mentions, reading, tab, selection] = [];
  let focus = asked.start && { start: Number(asked.start), end: Number(asked.end) };

  function paint(span = focus) {
    const spans = { Triples: mentions.filter((one) => one.kept && one.document_key === key), "Study and bias": reading.bias }[tab] ?? reading.results.filter((one) => !one.excluded);
    text.replaceChildren(...marked(characters, spans.filter((one) => one.end), (focus = span)));
  }
  function reveal(span) {
    paint(span);
    text.querySelector("[data-show]")?.scrollIntoView({ block: "nearest" });
  }
  function showPanel() {
    const page = { reveal, reload, selection, deselect, drafts, redraw: showPanel };
    const panels = { ...readingPanels(reading, page), Triples: () => triples(mentions, page) };
    const open = (name) => () => { tab = name; showPanel(); paint(selection ?? focus); };
    const tabs = Object.keys(panels).map((name) => h("button", { type: "button", role: "tab", "aria-selected": String(name === tab), onclick: open(name) }, name));
    side.replaceChildren(h("div.tabs", { role: "tablist" }, tabs), h("div.stack", [panels[tab]()]));
  }
  function fact([name, value]) {
    const [span, label] = [paper.appraisal.find((one) => one.name === name && one.value === value), `${words(name)}: ${words(value)}`];
    return span ? button(label, () => reveal(span), "small") : h("small", label);
  }
  async function reload() {
    [mentions, [reading]] = await Promise.all([get("/mentions", { document: key }), get("/readings", { document: key })]);
    tab ??= mentions.length && !reading.results.length ? "Triples" : "Results";
    if (tab !== "Triples" && !drafts.has("new")) selection = null; // Otherwise it belongs to a form that may be half filled in.
    facts.replaceChildren(...(paper.retracted ? [badge("retracted")] : []), ...Object.entries(reading.facts).map(fact));
    showPanel();
    paint();
  }
  function deselect() {
    selection = null;
    getSelection().removeAllRanges();
    showPanel();
  }
  function select() {
    selection = selected(text);
    const isCorrecting = side.querySelector(".result form"); // Then the text is most likely selected to be copied.
    showPanel();
    if (isCorrecting) side.querySelector(".result form").scrollIntoView({ block: "nearest" });
    else side.scrollTop = 0;
  }
  for (const event of ["mouseup", "touchend"]) text.addEventListener(event, () => selected(text) && select());
  await reload();
  return [header(paper.title ?? paper.id, paper.names.slice(0, 3).join(" · "), retractButton(paper.id, paper.retracted)), facts, h("div.columns", text, side)];
}
