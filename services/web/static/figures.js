// A result's numbers, and the table that prints them, drawn as the paper has it.

import { h, words } from "./parts.js";

export const ARM_NUMBERS = { events: "Events", total: "Total", mean: "Mean", sd: "SD" };
export const REPORTED = { measure: "Measure", estimate: "Estimate", ci_low: "CI low", ci_high: "CI high", se: "SE", p_value: "p", unit: "Unit" };
const short = (number) => String(Number.isInteger(number) ? number : Number(number.toPrecision(5)));

/** Two arms' numbers as a review prints them, such as "12/50 vs 20/48". Without any, the reported effect or the direction. */
export function armsInWords(found) {
  function arm(side) {
    const [events, total, mean, sd] = Object.keys(ARM_NUMBERS).map((name) => found[`${side}_${name}`]);
    if (events != null) return `${events}/${total ?? "?"}`;
    return mean != null && `${short(mean)}${sd == null ? "" : ` (${short(sd)})`}${total ? `, n=${total}` : ""}`;
  }
  const arms = [arm("intervention"), arm("comparator")];
  const reported = found.estimate != null && `${found.measure} ${short(found.estimate)}${found.ci_low == null ? "" : ` (${short(found.ci_low)} to ${short(found.ci_high)})`}`;
  return [arms.some(Boolean) && arms.map((one) => one || "?").join(" vs "), reported, found.unit, found.change && "change"].filter(Boolean).join(", ") || words(found.direction);
}

/** Each arm's numbers. With `reveal`, each figure is a button that marks the place where it was read. */
export function armNumbers(result, reveal) {
  function figure(name) {
    const one = result.numbers.find((number) => number.name === name);
    if (!one) return null;
    const text = short(one.value);
    if (!one.end) return h("b", { title: `${words(name)}, as corrected` }, text);
    return reveal ? h("button.figure", { type: "button", title: words(name), onclick: () => reveal(one) }, text) : text;
  }
  function arm(side) {
    const [events, total, mean, sd] = Object.keys(ARM_NUMBERS).map((name) => figure(`${side}_${name}`));
    if (events) return [events, " of ", total ?? "?"];
    return mean && [mean, sd && [" (SD ", sd, ")"], total && [", n = ", total]];
  }
  const [first, second] = [arm("intervention"), arm("comparator")];
  return (first || second) && h("div.soft", first ?? "?", " against ", second ?? "?");
}

/** Some rows of a table, with `content` giving what each cell holds. A cell that spans rows covers those of them that are drawn. */
export function drawn(table, rows, content) {
  const width = Math.max(...table.cells.map((cell) => cell.column + cell.columns));
  const covers = (cell, y) => cell.row <= y && y < cell.row + cell.rows;
  function line(y) {
    const [tag, own] = [y < table.header_rows ? "th" : "td", table.cells.filter((cell) => covers(cell, y))];
    return h("tr", Array.from({ length: width }, (_, x) => {
      const cell = own.find((one) => one.column <= x && x < one.column + one.columns);
      if (!cell) return h(tag);
      const spanned = rows.filter((other) => covers(cell, other));
      return cell.column === x && spanned[0] === y && h(tag, { colspan: cell.columns, rowspan: spanned.length }, content(cell));
    }));
  }
  return h("div.wide", h("table.quoted.printed", h("tbody", rows.map(line))));
}

/** The rows that say what a row of figures is about: the headers, its heading, and the last label to its left. */
export function rowsAbout(table, used) {
  const starts = (y) => table.cells.filter((cell) => cell.row === y);
  const all = [...new Set(table.cells.map((cell) => cell.row))].sort((a, b) => a - b);
  const above = (y, fits) => all.findLast((other) => other <= y && fits(starts(other)));
  const about = used.flatMap((y) => [y, above(y, (cells) => cells.length === 1), above(y, (cells) => cells.some((cell) => cell.column === 0))]);
  return [all.filter((y) => y < table.header_rows || about.includes(y)), all];
}

/** The table that a result's figures were read from, with their cells marked. It opens on their rows alone. */
export function printedIn(reading, result, open = false) {
  const figures = result.numbers.filter((one) => one.table != null && !one.name.endsWith("_total"));
  return reading.tables.filter((table) => figures.some((one) => one.table === table.table)).map((table) => {
    const numbers = result.numbers.filter((one) => one.table === table.table);
    const place = h("div");
    const content = (cell) => (numbers.some((one) => one.row === cell.row && one.column === cell.column) ? h("mark", cell.text) : cell.text);
    function draw(whole) {
      const [some, all] = rowsAbout(table, numbers.map((one) => one.row));
      const more = some.length < all.length && h("button.small", { type: "button", onclick: () => draw(!whole) }, whole ? "Only its rows" : "Whole table");
      place.replaceChildren(h("div", drawn(table, whole ? all : some, content), whole && table.notes && h("p", h("small", table.notes)), more));
    }
    return h("details.printed", { open: open && "", ontoggle: () => draw(false) }, h("summary", h("small", table.caption || "Its table")), place);
  });
}

/** Why a result is only proposed, and how its numbers follow from those that are printed. */
export const remarks = (result) => [result.doubt && h("div.doubt", h("small", result.doubt)), result.differs && h("div.doubt", h("small", result.differs)),
  result.conversions.map((one) => h("div", h("small", one)))];
