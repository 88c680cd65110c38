// Saying which column of a table is which, over its first rows.

import { button, choice, design, DESIGNS, field, form, h, words } from "./parts.js";

const ENDS = { subject: "such as aspirin", predicate: "such as decreases", object: "such as stroke" };
const MEASURES = {
  "": "choose", OR: "odds ratio", RR: "risk ratio", HR: "hazard ratio", IRR: "rate ratio", ROM: "ratio of means", RD: "risk difference",
  MD: "mean difference", SMD: "standardised mean difference",
};
const plain = (header) => header.toLowerCase().replace(/[\s-]+/g, "_");

/** A form for a table's `layout`. `load` is given the parameters `map` and `columns`, as the API takes them. */
export function columnsForm({ rows, suggested, fields }, load, cancel) {
  const [headers] = rows;
  const alike = (header, among = headers) => among.filter((other) => plain(other) === plain(header)).length;
  const places = headers.map((header, at) => alike(header, headers.slice(0, at + 1)));
  const theirs = headers.map((header, at) => (header && alike(header) > 1 ? `${header}#${places[at]}` : header));
  const menus = headers.map((header, at) => {
    const option = (name) => h("option", { value: name, selected: header !== "" && places[at] === 1 && suggested[name] === header }, words(name));
    return h("select", { "aria-label": `Column ${theirs[at] || at + 1}`, onchange: update }, h("option", { value: "" }, "as it is"), fields.map(option));
  });
  const headless = field("The first row is data, not a header", "headless", false, { type: "checkbox", onchange: update });
  const constants = Object.entries(ENDS).map(([end, placeholder]) => [end, field(`The ${end} of every row`, end, "", { required: true, placeholder })]);
  const measure = choice("The measure of every estimate", "measure", "", Object.keys(MEASURES), (name) => MEASURES[name]);
  measure.control.required = true;
  constants.push(["measure", measure], ["design", choice("The design of every study", "design", "", ["", ...DESIGNS], (name) => design(name) || "not known")]);
  const line = (cells) => h("tr", headers.map((_, at) => h("td", cells[at])));
  const preview = h("table.preview", h("thead", h("tr", menus.map((menu) => h("th", menu)))), h("tbody", rows.map(line)));

  /** A part of the triple that no column holds is asked for, and the same name cannot be given to two columns. */
  function update(event) {
    for (const menu of menus) if (event && menu !== event.target && menu.value === event.target.value) menu.value = "";
    preview.classList.toggle("headed", !headless.control.checked);
    const held = (name) => menus.some((menu) => menu.value === name);
    for (const [name, label] of constants) label.hidden = label.control.disabled = held(name) || (name === "measure" && !held("estimate"));
  }
  function submit(given) {
    const fixed = constants.filter(([name]) => given[name]).map(([name]) => `${name}="${given[name]}"`);
    if (given.headless) return load({ map: fixed, columns: menus.map((menu, at) => menu.value || `column_${at + 1}`).join() });
    const [unnamed] = menus.filter((menu, at) => menu.value && !headers[at]);
    if (unnamed) throw new Error(`The column for ${words(unnamed.value)} has no header. Give it one in the file.`);
    const ours = menus.map((menu, at) => menu.value || (theirs[at] !== headers[at] && `column_${at + 1}`));
    return load({ map: [...fixed, ...ours.flatMap((name, at) => (name ? `${name}=${theirs[at]}` : []))] });
  }
  update();
  const made = form("Load with these columns", submit, h("div.wide", preview), headless, constants.map(([, label]) => label));
  made.append(button("Cancel", cancel));
  return made;
}
