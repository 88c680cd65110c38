// Deciding the grid's cells from the keyboard, each beside its paper. The one that could change a conclusion most comes next.

import { answerForm } from "./answer.js";
import { get, post } from "./api.js";
import { armsInWords } from "./figures.js";
import { conclusionOf, forest } from "./findings.js";
import { stateOf } from "./grid.js";
import { paperPane, printed } from "./paper.js";
import { address, ask, badge, button, count, effect, empty, h, link, notice, oneAtATime, several, shortcuts } from "./parts.js";

const idOf = (cell) => JSON.stringify([cell.study, cell.outcome]);
const nameOf = ({ document, outcome }) => ({ document, outcome });

export async function cellView(review, asked) {
  const [body, last, plotted] = [h("div.stack"), h("div.row.last", { role: "status" }), h("div")];
  const [alone, skipped, answered] = [oneAtATime(body), new Set(), []];
  const key = (letter, label, kind) => button([h("kbd", letter), label], actions[letter], kind);
  let shown; // Set only as it is drawn, so that no key acts on a cell that is still loading.
  let [paper, turn] = [null, 0];

  /** Shows an outcome's forest plot and, after an answer, what was `done` and where the outcome now stands. */
  async function showFinding(outcome, done) {
    const mine = ++turn;
    last.replaceChildren(...(done ? [h("span", done), key("z", "Undo", "small")] : []));
    const [drawing, [finding]] = await Promise.all([forest(review, outcome), done ? get(`${review.api}/findings`, { outcome }) : []]);
    if (mine !== turn) return;
    plotted.replaceChildren(drawing ?? "");
    if (done) last.firstChild.after(h("span.now", h("span.soft", "Pooled now:"), conclusionOf(finding), effect(finding.effect)));
  }
  const showInTime = (...given) => { showFinding(...given).catch((error) => plotted.replaceChildren(empty("The forest plot could not be drawn", error.message))); };

  function candidate(opened, characters, one, at) {
    const { cell } = opened;
    const about = [one.measured, one.time_point, `${one.intervention} against ${one.comparator ?? "control"}`].filter(Boolean).join(" · ");
    const counts = at === 0 && ["accepted", "confirmed"].includes(cell.state);
    return h("div.item.stack.candidate",
      h("div.row", key(at + 1, h("b", armsInWords(one)), counts ? "main" : ""), button("Mend", () => shown.answer.edit(one), "small")),
      h("div", about, one.doubt && one.doubt !== cell.note && h("div.doubt", h("small", one.doubt))), printed(opened.results[at], opened.tables, characters),
      [...new Set(opened.results[at].flatMap((result) => result.conversions))].map((text) => h("small", text)));
  }
  function draw(opened, open) {
    const { cell } = opened;
    const outcome = review.protocol.outcomes.find((one) => [one.name, `${one.name} (${one.time})`].includes(cell.outcome));
    const answer = answerForm(review.api, nameOf(cell), alone(send), () => repaint());
    const { pane, box, repaint } = paperPane(opened, paper.text, outcome ? [outcome.name, ...outcome.also] : [cell.outcome], answer);
    const [characters, second] = [Array.from(paper.text), cell.second_reader];
    const impact = open.find((one) => idOf(one) === idOf(cell))?.impact;
    const others = opened.reports.filter((name) => name !== cell.document).map((name) => [" ", link(name, review.path("cell"), { document: name, outcome: cell.outcome })]);
    const question = h("section.card.stack", { "aria-label": "The cell" },
      h("div", h("h2", { "data-cell": cell.document }, `${cell.study_name}: ${cell.outcome}`, outcome?.time && !cell.outcome.includes(outcome.time) && h("span.soft", ` at ${outcome.time}`)),
        h("small", link(opened.title ?? cell.document, `/document/${opened.document_key}`), others.length > 0 && [" Also reported in:", others])),
      h("div.row", badge(stateOf(cell)), cell.decided_by && h("small", `by ${cell.decided_by}`), impact >= 1 && badge("could change the conclusion"),
        second && h("small", `${second.who} read it too, and ${second.agrees ? "agrees" : "differs"}.`), h("small", `${count(open.length)} open${skipped.size ? `, ${count(skipped.size)} skipped` : ""}`)),
      cell.note && !cell.decided_by && h("small", cell.note),
      h("div.row", key("n", "Not reported"), key("e", "Type numbers"), key("s", cell.open ? "Skip" : "Next"), cell.decided_by && button("Reopen", alone(() => reopen(cell)))),
      answer.made, cell.candidates.map((one, at) => candidate(opened, characters, one, at)));
    body.replaceChildren(h("div.columns", question, pane));
    shown = { cell, answer, box };
    // The person may have left for another page while this cell was loading.
    if (location.hash.split("?")[0].endsWith("/cell")) history.replaceState(history.state, "", address(review.path("cell"), nameOf(cell)));
  }
  function ending(open) {
    const findings = link("See the findings", review.path("findings"));
    if (!open.length) return empty("Every cell is decided", findings, ", or download the report.");
    return empty(`${several(open.length, "cell")} skipped`, button("Go through them again", alone(() => { skipped.clear(); return next(); })), " ", findings);
  }
  /** Shows the cell that is `wanted`, or else the most telling of those that are open and were not skipped. */
  async function next(wanted, isFirst) {
    shown = null;
    try {
      const open = await get(`${review.api}/grid`, { order: "impact", open: true, candidates: "false" });
      const cell = wanted ?? open.find((one) => !skipped.has(idOf(one)));
      const opened = cell && await get(`${review.api}/cell`, nameOf(cell));
      if (opened && paper?.key !== opened.document_key) paper = await get("/document", { name: opened.document_key });
      if (!isFirst && !body.isConnected) return;
      if (opened) draw(opened, open);
      else body.replaceChildren(ending(open));
      if (!isFirst && body.getBoundingClientRect().top < 0) last.scrollIntoView();
    } catch (error) {
      if (error.status === 401) throw error;
      body.replaceChildren(empty("The cell could not be opened", error.message, " ", button("Try again", alone(() => next(wanted)), "small")));
    }
  }

  /** Posts an answer. If it would replace another person's, it asks first, and returns nothing unless told to go on. */
  async function stored(cell, answer) {
    const request = { ...nameOf(cell), replaces: cell.version, ...answer };
    try {
      return (await post(`${review.api}/cell`, request)).cell;
    } catch (error) {
      if (error.status !== 409) throw error;
      if (await ask("This cell has another answer", h("p", error.message.split(" Nothing was changed")[0]), { yes: "Overrule it" })) return stored(cell, { ...answer, overrule: true });
    }
  }
  async function send(answer) {
    if (!shown) return;
    const cell = await stored(shown.cell, answer);
    if (!cell) return next(shown.cell);
    answered.push(cell);
    skipped.delete(idOf(cell));
    showInTime(cell.outcome, `${cell.study_name}, ${cell.outcome}: ${cell.state === "missing" ? "not reported" : armsInWords(cell)}.`);
    await next();
  }
  async function reopen(cell) {
    if (await stored(cell, { reopen: true })) showInTime(cell.outcome);
    answered.splice(0, Infinity, ...answered.filter((one) => idOf(one) !== idOf(cell)));
    await next(cell);
  }
  const confirm = (at) => alone(() => (shown?.cell.candidates[at] ? send({ candidate: shown.cell.candidates[at].id }) : shown && notice(`This cell has no candidate ${at + 1}.`)));
  const actions = {
    1: confirm(0), 2: confirm(1), 3: confirm(2), n: alone(() => send({ not_reported: true })), e: () => shown?.answer.edit(), "/": () => shown?.box.select(),
    s: alone(() => {
      if (shown?.cell.open) skipped.add(idOf(shown.cell));
      return next();
    }),
    z: alone(() => (answered.length ? reopen(answered.at(-1)) : notice("There is nothing to undo."))),
  };
  await next(asked.document && asked, true);
  if (shown) showInTime(shown.cell.outcome);
  return [last, shortcuts(body, actions), plotted];
}
