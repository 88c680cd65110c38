// A protocol as a form, with each fault beside its field, and its history.

import { get, post, remove, upload } from "./api.js";
import { ask, button, card, choice, decidedBy, design, DESIGNS, field, form, go, h, table } from "./parts.js";

const FACTS = ["intervention", "design", "risk of bias", "population", "dose", "duration", "blinding", "year", "form"];
const SCHEDULES = { "": "only when I ask", day: "every day", week: "every week", month: "every month" };

export const pathOf = (name, view) => `/protocol/${encodeURIComponent(name)}${view ? `/${view}` : ""}`;
const opened = ({ saved, job }) => go(pathOf(saved.name, "screening"), { job: job.id });

/** A comma inside a name, as in "1,25-dihydroxyvitamin D", parts nothing. */
const namesIn = (text) => text.split(/;|,\s/).map((name) => name.trim()).filter(Boolean);

function groupsIn(text) {
  return Object.fromEntries(text.split("\n").filter((line) => line.trim()).map((line) => {
    const [name, ...rest] = line.split(":");
    return [name.trim(), namesIn(rest.join(":") || name)];
  }));
}

/** How a list's column is written in its box, and read back. */
const TEXT = { write: (value) => value ?? "", read: (text) => text.trim() || undefined };
const NAMES = { write: (names) => names?.join("; ") ?? "", read: namesIn };
const GROUPS = { write: (groups) => Object.entries(groups ?? {}).map(([name, names]) => `${name}: ${names.join("; ")}`).join("\n"), read: groupsIn, tag: "textarea" };
const named = (noun, placeholder, others) => ({ name: { ...TEXT, label: noun, placeholder }, also: { ...NAMES, label: "Other names", placeholder: others } });

/** Rows that can be added and removed. `value()` gives those that are filled in, and marks each box with its place in the protocol. */
function rows(key, title, about, columns, given) {
  const [list, noun, readers] = [h("div.stack.rows"), columns.name.label, new Map()];
  function add(item = {}) {
    const boxes = Object.entries(columns).map(([name, { label, write, read, tag = "input", placeholder, list: options }]) => {
      const box = h(tag, { placeholder: !list.children.length && placeholder && `such as ${placeholder}`, list: options, "aria-label": name === "name" ? noun : `${label} of the ${noun.toLowerCase()}` });
      const first = box.value = write(item[name]);
      // What was not touched goes back as it came, so that a name with a semicolon in it stays one name.
      return { name, box, label: h("label", h("span", label), box), value: () => (box.value === first && item[name]) || read(box.value) };
    });
    const row = h("div", h("div.row", boxes.map((one) => one.label)), h("button", { type: "button", "aria-label": `Remove this ${noun.toLowerCase()}`, onclick: () => row.remove() }, "×"));
    readers.set(row, boxes);
    list.append(row);
    return boxes[0].box;
  }
  for (const item of given?.length ? given : [{}]) add(item);
  const filled = () => [...list.children].map((row) => readers.get(row)).filter((boxes) => boxes.some(({ box }) => box.value.trim()));
  return {
    shown: h("fieldset.part", { "data-place": key }, h("legend", title), h("small", about), list, h("div", button(`Add ${/^[aeiou]/i.test(noun) ? "an" : "a"} ${noun.toLowerCase()}`, () => add().focus(), "small"))),
    value: () => filled().map((boxes, at) => Object.fromEntries(boxes.map(({ name, label, value }) => {
      label.dataset.place = `${key}, item ${at + 1}, ${name}`;
      return [name, value()];
    }))),
  };
}

/** Puts each line of the API's error, such as "outcomes, item 2, time: ...", under the box that it names. */
function showFaults(made, message) {
  const places = [...made.querySelectorAll("[data-place]")].sort((a, b) => b.dataset.place.length - a.dataset.place.length);
  for (const line of message.split("\n")) {
    const place = places.find((one) => [":", ","].some((mark) => line.startsWith(one.dataset.place + mark)));
    const cause = place?.matches("label") || line.startsWith(`${place?.dataset.place}:`) ? line.slice(line.indexOf(": ") + 2) : line;
    const fault = h("small.fault", { role: "alert" }, cause[0].toUpperCase() + cause.slice(1));
    if (place) place.append(fault);
    else made.lastChild.before(fault);
    place?.querySelector("input, textarea")?.setAttribute("aria-invalid", "true");
  }
  made.querySelector("[aria-invalid]")?.focus();
  made.querySelector(".fault").scrollIntoView({ block: "center" });
}

function placed(place, label) {
  label.dataset.place = place;
  return label;
}

/** The form for a new protocol, or for the next version of a `saved` one. */
export function protocolForm(saved) {
  const old = saved?.protocol ?? { comparator: [{ name: "control" }], designs: ["rct"], method: {} };
  const lists = Object.entries({
    intervention: ["Interventions", "A study may give any one of them.", named("Intervention", "oat beta-glucan", "oat bran; oatmeal")],
    comparator: ["Comparators", "“Control” stands for a placebo, usual care or no treatment.", named("Comparator", "control")],
    population: ["Population", "Leave it empty if any will do.", named("Population", "hypercholesterolaemia", "raised cholesterol")],
    outcomes: ["Outcomes", "With no time, only studies of a similar follow-up are pooled. The important effect is the smallest that would matter, in a unit or as a measure such as RR 0.8.", {
      ...named("Outcome", "LDL cholesterol", "LDL-C"), time: { ...TEXT, label: "Time", placeholder: "4 to 12 weeks" }, important: { ...TEXT, label: "Important effect", placeholder: "0.2 mmol/L" },
    }],
    subgroups: ["Subgroups", "By a fact of the studies, such as dose, or by groups of your own: one to a line, with the words to look for.", {
      name: { ...TEXT, label: "Subgroup", placeholder: "age", list: "facts" }, groups: { ...GROUPS, label: "Groups", placeholder: "young: children; adolescents\nold: elderly" },
    }],
  }).map(([key, about]) => [key, rows(key, ...about, old[key])]);
  async function submit(given, made) {
    for (const fault of made.querySelectorAll(".fault")) fault.remove();
    for (const box of made.querySelectorAll("[aria-invalid]")) box.removeAttribute("aria-invalid");
    for (const label of made.querySelectorAll(".rows [data-place]")) delete label.dataset.place;
    const protocol = {
      ...old, name: given.name, title: given.title.trim() || null, designs: new FormData(made).getAll("design"), ...Object.fromEntries(lists.map(([key, list]) => [key, list.value()])),
      method: { ...old.method, model: given.model, binary: given.binary || null, continuous: given.continuous || null },
      search: given.query.trim() || given.every ? { query: given.query, every: given.every || null } : null,
    };
    try {
      opened(await post("/protocols", protocol, { replaces: saved?.version ?? 0 }));
    } catch (error) {
      showFaults(made, error.message);
    }
  }
  const part = (place, title, ...content) => h("fieldset.part", { "data-place": place }, h("legend", title), h("div.row.filters", content));
  const tick = (name) => field(design(name), "design", old.designs.includes(name), { type: "checkbox", value: name });
  const measure = (label, name, options) => choice(label, name, old.method[name] ?? "", ["", ...options], (one) => one || "as most studies allow");
  const shown = Object.fromEntries(lists.map(([key, list]) => [key, list.shown]));
  const made = form(saved ? "Save a new version" : "Save and run", submit,
    h("div.row.filters", placed("name", field("Short name", "name", old.name, { required: true, readonly: Boolean(saved), placeholder: "ldl" })), placed("title", field("Title of the report", "title", old.title))),
    shown.intervention, shown.comparator, shown.population, part("designs", "Designs", h("div.ticks", DESIGNS.map(tick))), shown.outcomes, shown.subgroups,
    h("datalist", { id: "facts" }, FACTS.map((value) => h("option", { value }))),
    part("method", "Method", choice("Model", "model", old.method.model, ["random", "fixed"], (one) => ({ random: "random effects", fixed: "fixed effect" })[one]),
      measure("Measure for events", "binary", ["RR", "OR", "RD"]), measure("Measure for means", "continuous", ["MD", "SMD"])),
    part("search", "New papers from PubMed, if you want them", placed("search, query", field("PubMed search", "query", old.search?.query, { placeholder: "oat AND randomized controlled trial[pt]" })),
      choice("Send it to PubMed", "every", old.search?.every ?? "", Object.keys(SCHEDULES), (one) => SCHEDULES[one])));
  made.className = "stack protocol";
  return card("", made);
}

export function fromFile() {
  const faults = h("small.fault", { role: "alert" });
  const load = (_, sent) => upload("/protocols/files", sent.file.files).then(opened, (error) => { faults.textContent = error.message; });
  return card("Or from a file", form("Load and run", load, field("A protocol in YAML or JSON", "file", null, { type: "file", required: true })), faults);
}

export async function protocolView(review) {
  const history = await get(`${review.api}/history`);
  async function discard() {
    const consequences = h("p", "Its screening, its grid and its findings go, and this cannot be undone. The papers stay, with their corrections.");
    if (await ask(`Delete ${review.name}?`, consequences, { yes: "Delete it" })) await remove(review.api).then(() => go("/protocols"));
  }
  const versions = table(history.toReversed(), {
    Version: (one) => `Version ${one.version}`, Saved: decidedBy, Changes: (one) => (one.changes.length ? one.changes.map((change) => h("div", change)) : h("span.soft", "The first version.")),
  }, "cards");
  return [protocolForm(review), card("History", versions), fromFile(), h("div", button("Delete this protocol", discard, "small"))];
}
