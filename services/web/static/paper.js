// What a paper prints of one outcome: the rows of its tables, whose figures can be picked, and its sentences.

import { marked } from "./document.js";
import { drawn, rowsAbout } from "./figures.js";
import { button, folded, h, link } from "./parts.js";

const SENTENCES_SHOWN = 8;
const hasFigure = (text) => /\d/.test(text);
const isAt = (place, table, cell) => place.table === table.table && place.row === cell.row && place.column === cell.column;
const numbersOf = (results) => results.flatMap((one) => one.numbers);

/** Returns whether a text has all the words of any of the names, which semicolons part. A plural finds its singular. */
function matcher(search) {
  const names = search.split(";").map((name) => folded(name).split(" ").filter(Boolean).map((word) => word.replace(/(?<=\w{3})s$/, ""))).filter((own) => own.length);
  return (text) => names.some((own) => own.every((word) => folded(text).includes(word)));
}

/** Where a candidate's results are printed: their rows of a table, or their sentence, with the figures marked. */
export function printed(results, tables, characters) {
  const numbers = numbersOf(results);
  const own = tables.filter((table) => numbers.some((one) => one.table === table.table && !one.name.endsWith("_total")));
  if (own.length) {
    return own.map((table) => {
      const here = numbers.filter((one) => one.table === table.table);
      const content = (cell) => (here.some((one) => isAt(one, table, cell)) ? h("mark", cell.text) : cell.text);
      return [h("small.caption", table.caption), drawn(table, rowsAbout(table, here.map((one) => one.row))[0], content)];
    });
  }
  return [...Map.groupBy(results.filter((one) => one.end), (one) => `${one.start}-${one.end}`).values()].map(([{ start, end }]) => {
    const within = numbers.filter((one) => one.end && start <= one.start && one.end <= end).map((one) => ({ start: one.start - start, end: one.end - start }));
    return h("blockquote", marked(characters.slice(start, end), within));
  });
}

/** The sentences outside tables that `fits`, each with its offsets. Those with a figure come first. */
function sentences(text, fits) {
  const [found, segmenter] = [[], new Intl.Segmenter("en", { granularity: "sentence" })];
  let start = 0;
  for (const line of text.split("\n")) {
    let at = start;
    for (const { segment } of !line.startsWith("|") && fits(line) ? segmenter.segment(line) : []) {
      const end = at + Array.from(segment).length;
      if (fits(segment)) found.push({ text: segment, start: at, end });
      at = end;
    }
    start += Array.from(line).length + 1;
  }
  return found.sort((a, b) => hasFigure(b.text) - hasFigure(a.text));
}

/**
 * The pane of an opened cell's paper. It opens on what mentions one of `names`. `pick` is told of each figure that is clicked,
 * and `sideOf` says which arm a place has been picked for. Returns the pane, its search box, and the function that shows the picks anew.
 */
export function paperPane({ tables, results, document_key: key }, text, names, { pick, sideOf }) {
  const [body, buttons] = [h("div.stack"), new Map()];
  const box = h("input", { type: "search", value: names.join("; "), "aria-label": "Find in the paper", placeholder: "Find in the paper (/)", oninput: draw });
  const offered = results.map(numbersOf);

  function repaint() {
    for (const [figure, place] of buttons) Object.assign(figure, { ariaPressed: String(Boolean(sideOf(place))) }).dataset.side = sideOf(place) ?? "";
  }
  function content(table, cell) {
    if (!hasFigure(cell.text)) return cell.text;
    const place = { table: table.table, row: cell.row, column: cell.column };
    const figure = h("button.pick", { type: "button", "data-place": `${cell.row} ${cell.column}`, onclick: () => pick({ ...place, text: cell.text }) },
      offered.some((own) => own.some((one) => isAt(one, table, cell))) ? h("mark", cell.text) : cell.text);
    buttons.set(figure, place);
    return figure;
  }
  /** A table that opens on the rows that were `found`, or stays shut if there are none. */
  function shown([table, found]) {
    const place = h("div");
    function fill(whole) {
      const [some, all] = rowsAbout(table, found);
      const more = found.length > 0 && some.length < all.length && button(whole ? "Only the rows found" : "Whole table", () => fill(!whole), "small");
      place.replaceChildren(h("div", drawn(table, whole ? all : some, (cell) => content(table, cell)), whole && table.notes && h("p", h("small", table.notes)), more));
      repaint();
    }
    if (found.length) fill(false);
    return h("details.printed.item", { "data-table": table.table, open: found.length > 0 && "", ontoggle: () => place.firstChild || fill(true) }, h("summary", h("small", table.caption || `Table ${table.table + 1}`)), place);
  }
  /** The rows that fit, with those under a heading that does. If only the headers or the caption fit, all of them. */
  function rowsFound(table, fits) {
    const rows = [...Map.groupBy(table.cells, (cell) => cell.row)].filter(([y]) => y >= table.header_rows);
    let heading = "";
    const found = rows.filter(([, cells]) => {
      const filled = cells.filter((cell) => cell.text.trim());
      if (filled.length === 1) heading = filled[0].text;
      return fits(`${heading} ${filled.map((cell) => cell.text).join(" ")}`);
    });
    const isAbout = fits(table.caption) || table.cells.some((cell) => cell.row < table.header_rows && fits(cell.text));
    return (found.length || !isAbout ? found : rows).map(([y]) => y);
  }
  function draw() {
    buttons.clear();
    const fits = matcher(box.value);
    const [found, others] = [true, false].map((wanted) => tables.map((table) => [table, rowsFound(table, fits)]).filter(([, rows]) => rows.length > 0 === wanted));
    const said = sentences(text, fits);
    const quote = (one) => h("blockquote", one.text, h("a", { href: `#/document/${key}?start=${one.start}&end=${one.end}`, "aria-label": "Show it in the paper" }, " →"));
    body.replaceChildren(h("div.stack", box.value.trim() && !found.length && !said.length ? h("p.soft", "Nothing in the paper has these words.") : null, found.map(shown),
      said.length > 0 && h("div.item.stack.said", h("small", "In the text"), said.slice(0, SENTENCES_SHOWN).map(quote),
        said.length > SENTENCES_SHOWN && h("small", `And ${said.length - SENTENCES_SHOWN} more in `, link("the paper", `/document/${key}`), ".")),
      others.map(shown)));
  }
  draw();
  const advice = h("small", tables.length ? "To answer from a table, click the intervention's figure and then the comparator's, and then those of any other doses." : "This paper has no table that could be read.");
  return { pane: h("section.card.stack.scroll.paper", { "aria-label": "The paper" }, box, advice, body), box, repaint };
}
