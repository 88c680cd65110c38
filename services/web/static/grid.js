// The grid of studies by outcomes, and its way out to a spreadsheet and back.

import { get, save, upload } from "./api.js";
import { armsInWords } from "./figures.js";
import { address, badge, button, card, count, empty, field, form, h, link, PAGE, pager, several, table } from "./parts.js";

const STATES = { confirmed: "by a person", accepted: "and counted", proposed: "and not counted", missing: "", "not reported": "" };

/** A cell's state in a word. A missing one that a person has decided is not reported. */
export const stateOf = (cell) => (cell.state === "missing" && cell.decided_by ? "not reported" : cell.state);
export const noStudies = (review) => empty("No study is included yet", link("Upload papers", "/upload"), ", or see why each was excluded under ", link("Screening", review.path("screening")), ".");

function spreadsheet(review, redraw) {
  const outcome = h("div.stack", { role: "status" });
  async function apply(file, overrule) {
    const { rows } = await upload(`${review.api}/grid/files`, [file], { overrule });
    const [applied, left] = [rows.filter((one) => one.status === "applied"), rows.filter((one) => ["conflict", "rejected"].includes(one.status))];
    const why = (one) => one.reason.split(" To replace that")[0];
    outcome.replaceChildren(h("div.stack", h("b", `${several(applied.length, "row")} applied${left.length ? `, and ${count(left.length)} not` : ""}.`),
      left.length > 0 && table(left, { Row: (one) => `Row ${one.row}: ${one.document}, ${one.outcome}`, Status: (one) => badge(one.status), Why: why }, "cards"),
      left.some((one) => one.status === "conflict") && h("div", button("Overrule the conflicts with my rows", () => apply(file, true)))));
    await redraw();
  }
  return card("In a spreadsheet", h("div", button("Download the grid", () => save(`${review.name}.xlsx`, `${review.api}/grid/sheet`))),
    form("Apply it", (_, sent) => apply(sent.file.files[0]), field("The workbook, filled in", "file", null, { type: "file", required: true, accept: ".xlsx" })), outcome);
}

function drawn(review, cells, offset) {
  const [studies, open] = [[...Map.groupBy(cells, (one) => one.study).values()], cells.filter((one) => one.open).length];
  const shown = (one) => h(`a.cell.${stateOf(one)}`, { href: address(review.path("cell"), { document: one.document, outcome: one.outcome }), title: one.note },
    h("span", armsInWords(one)), h("small", stateOf(one)));
  const columns = new Map([["Study ", ([one]) => [h("b", one.study_name), one.study !== one.study_name && h("div", h("small", one.study))]], ...studies[0].map(({ outcome }, at) => [outcome, (own) => shown(own[at])])]);
  const page = studies.slice(offset, offset + PAGE);
  const tally = ([state, meaning]) => h("span", h(`span.badge.${state}`, `${count(cells.filter((one) => stateOf(one) === state).length)} ${state}`), h("small", ` ${meaning}`));
  const start = open ? h("a.button.main", { href: address(review.path("cell")) }, `Check the ${several(open, "open cell")}`) : h("b", "Every cell is decided.");
  return card("", h("div.row.legend", start, Object.entries(STATES).map(tally)), h("div.wide", table(page, columns, "grid")),
    pager(offset, page.length, studies.length, "study", (to) => address(review.path("grid"), { offset: to }), "studies"));
}

export async function gridView(review, asked) {
  const place = h("div");
  async function redraw() {
    const cells = await get(`${review.api}/grid`, { candidates: "false" });
    place.replaceChildren(cells.length ? drawn(review, cells, Number(asked.offset ?? 0)) : noStudies(review));
    return cells.length > 0;
  }
  return [place, await redraw() && spreadsheet(review, redraw)];
}
