// What the pages are built from. Text only ever becomes a text node, so stored HTML cannot run.

import { pause, picture, post, queryString } from "./api.js";

export const PAGE = 50;
const SVG = new Set(["svg", "g", "line", "circle", "text", "title"]);

/** h("a.triple", {href}, children...) */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = SVG.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  node.classList.add(...classes.map((name) => name.replace(/\W+/g, "-")).filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick" || name === "onsubmit") node.addEventListener(name.slice(2), guarded(oneAtATime(node)(value)));
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), guarded(value));
    else if (name === "style") Object.assign(node.style, value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

export const guarded = (action) => async (...given) => {
  try { await action(...given); } catch (error) { notice(error.message, { tone: "failed" }); }
};

/**
 * Returns a function that wraps actions, so that while one of them runs, calls to any are dropped. They are not queued,
 * since by their turn the page would show something that the person has not seen. `node` is marked busy meanwhile.
 */
export function oneAtATime(node) {
  let running = false;
  return (action) => async (...given) => {
    if (running) return given[0]?.preventDefault?.();
    running = true;
    node?.setAttribute("aria-busy", "true");
    try { await action(...given); } finally { running = false; node?.removeAttribute("aria-busy"); }
  };
}

// By the second click of a double-click, another button may have taken the place of the first.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

export function notice(message, { tone = "", action } = {}) {
  document.getElementById("notice")?.remove();
  const shown = h(`div.${tone}`, { id: "notice", role: "status" }, message, action);
  document.body.append(shown);
  setTimeout(() => shown.remove(), 8000);
}

export const refresh = () => dispatchEvent(new Event("hashchange"));
export const address = (path, parameters = {}) => `#${path}?${queryString(parameters)}`.replace(/\?$/, "");
/** With `stay`, the address takes the place of the present one, so the page keeps its place and Back skips it. */
export function go(path, parameters, { stay } = {}) {
  if (stay) history.replaceState(history.state, "", address(path, parameters));
  if (location.hash === address(path, parameters)) refresh();
  else location.hash = address(path, parameters);
}

export const words = (name) => String(name ?? "").replaceAll("_", " ");
export const DESIGNS = ["rct", "observational", "meta_analysis", "case_report", "animal", "in_vitro", "review"];
const DESIGN_NAMES = { rct: "randomised trial", meta_analysis: "meta-analysis", animal: "animal study", in_vitro: "in vitro study", observational: "observational study" };
export const design = (name) => DESIGN_NAMES[name] ?? words(name);
const GREEK = { α: "alpha", β: "beta", γ: "gamma", δ: "delta", κ: "kappa", ω: "omega" };
/** A text as searches within a page compare it: in lower case, with no accents or dashes, and Greek letters spelt out. */
export const folded = (text) => text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").replace(/./gu, (letter) => GREEK[letter] ?? letter).replace(/[\s\p{Pd}−_]+/gu, " ");
export const count = (number) => (number ?? 0).toLocaleString("en");
export const several = (number, noun, plural) => `${count(number)} ${number === 1 ? noun : plural || `${noun}s`}`;
/** An evidence score, rounded down so that it does not reach the next grade's. */
export const score = (value) => (Math.floor(value * 100 + 1e-6) / 100).toFixed(2);
export const percent = (share) => (share == null ? "" : `${Math.round(share * 100)}%`);
export const pValue = (p) => (p == null ? "not testable" : p < 0.001 ? "p < 0.001" : `p = ${p.toPrecision(2)}`);
export const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const header = (title, about, ...actions) => h("header.top", h("div", h("h1", title), about && h("p.soft", about)), actions.some(Boolean) && h("div.row", actions));
export const card = (title, ...content) => h("section.card", title && h("h2", title), h("div.stack", content));
export const empty = (title, ...advice) => h("div.card.empty", h("b", title), h("p", advice));
export const link = (text, path, parameters) => h("a", { href: address(path, parameters) }, text);
export const badge = (name) => name && h(`span.badge.${name}`, words(name));
export const button = (label, onclick, kind = "") => h(`button.${kind}`, { type: "button", onclick }, label);
export const meter = (share, tone = "") => h(`span.meter.${tone}`, h("i", { style: { width: percent(share) } }));
export const verdict = (claim) => [badge(claim.verdict), claim.verdict_state !== "done" && [" ", badge(claim.verdict_state)]];

export function said({ subject, predicate, object, negated, comparator, properties }) {
  const relation = h("span.predicate", `${negated ? "not " : ""}${words(predicate)}`);
  return [subject, " ", relation, " ", object, comparator && h("span.predicate", ` against ${comparator}`), pairs(properties).map((one) => h("span.predicate", `, ${one}`))];
}

export const pairs = (found) => Object.entries(found ?? {}).map(([name, value]) => `${name}: ${value}`);
export const claimLink = (claim) => h("a.triple", { href: address(`/claim/${claim.claim_id}`) }, said(claim));

export function grade(claim) {
  if (!claim.evidence_basis || claim.evidence_basis === "none") return h("span.soft", "no evidence");
  const title = `${score(claim.evidence_score)} ± ${(claim.evidence_uncertainty ?? 0).toFixed(2)}, from ${claim.evidence_basis}`;
  return h("span.nowrap", { title }, meter(claim.evidence_score, "no effect"), words(claim.evidence_grade));
}

export const effectOf = (claim) => claim.effect_estimate != null && {
  measure: claim.effect_measure, estimate: claim.effect_estimate, ci_low: claim.effect_ci_low, ci_high: claim.effect_ci_high, unit: claim.effect_unit,
};

export function effect(found) {
  if (!found) return null;
  const width = Math.abs(found.ci_low == null ? found.estimate : found.ci_high - found.ci_low) || 1;
  const fewest = Math.min(8, Math.max(found.measure === "MD" ? 0 : 2, 1 - Math.floor(Math.log10(width))));
  const none = ["RR", "OR", "HR", "IRR", "ROM"].includes(found.measure) ? 1 : 0;
  const keepsItsSide = (places) => [found.ci_low, found.ci_high].every((end) => end == null || end === none || Number(end.toFixed(places)) !== none);
  const decimals = [fewest, fewest + 1].find(keepsItsSide) ?? fewest + 2;
  const short = (number) => number.toFixed(decimals).replace("-", "−");
  const name = found.measure === "MD" ? "" : `${found.measure} `;
  const interval = found.ci_low == null ? "" : `${short(found.ci_low)} to ${short(found.ci_high)}`;
  const inconsistency = found.i2 == null ? "" : `, I² ${Math.round(found.i2)}%`;
  return [h("div.nowrap", `${name}${short(found.estimate)} ${found.unit ?? ""}`), h("small.nowrap", interval, inconsistency)];
}

/** `columns` maps each heading to the function that gives a row's cell, and is a Map if a heading can be a number. With the kind "cards", a narrow screen shows each row as one. */
export function table(rows, columns, kind = "") {
  const listed = columns instanceof Map ? [...columns] : Object.entries(columns);
  const head = h("tr", listed.map(([name]) => h("th", { scope: "col" }, name)));
  const line = (row) => h("tr", listed.map(([name, cell]) => h("td", { "data-heading": name }, [cell(row)])));
  return h(`table.${kind}`, h("thead", head), h("tbody", rows.map(line)));
}

/** Says which of `total` rows are shown, and links to the pages before and after. `to` gives the address of an offset. */
export function pager(offset, shown, total, noun, to, plural) {
  const range = shown < total ? `${count(offset + 1)} to ${count(offset + shown)} of ` : "";
  return h("div.row.pager", h("span.soft", { role: "status" }, range, several(total, noun, plural)),
    offset > 0 && h("a", { href: to(Math.max(0, offset - PAGE)) }, "Previous page"), offset + shown < total && h("a", { href: to(offset + shown) }, "Next page"));
}

/** Asks a question over the page, and returns the name of the button that was pressed, or "" if it was dismissed. */
export function ask(title, content, answers) {
  return new Promise((resolve) => {
    const answer = ([name, label], at) => button(label, () => dialog.close(name), at ? "" : "main");
    const cancel = h("button", { type: "button", autofocus: true, onclick: () => dialog.close("") }, "Cancel");
    const dialog = h("dialog.card", { "aria-label": title, onclose: () => { dialog.remove(); resolve(dialog.returnValue); } },
      h("h2", title), h("div.stack", content, h("div.row", Object.entries(answers).map(answer), cancel)));
    document.body.append(dialog);
    dialog.showModal();
  });
}

/** Shows a form over the page. It closes once `submit` has succeeded, and until then shows why that failed. */
export function askFor(title, label, submit, ...fields) {
  const fault = h("small.fault", { role: "alert" });
  const made = form(label, (given) => submit(given).then(() => dialog.close(), (error) => { fault.textContent = error.message; }), h("div.stack", fields, fault));
  const dialog = h("dialog.card", { "aria-label": title, onclose: () => dialog.remove() }, h("h2", title), made);
  made.append(button("Cancel", () => dialog.close()));
  document.body.append(dialog);
  dialog.showModal();
}

export function field(label, name, value, attributes = {}) {
  if (attributes.type === "checkbox") return h("label.tick", h("input", { name, value: "true", checked: !!value, ...attributes }), label);
  return h("label", label, h("input", { name, value, ...attributes }));
}

export function choice(label, name, value, options, shown = words) {
  const option = (one) => h("option", { value: one, selected: one === value }, shown(one) || "any");
  return h("label", label, h("select", { name, "aria-label": label }, options.map(option)));
}

/** Keeps what is typed into a form in `drafts`, under `id`, and puts back what an earlier drawing of it left there. */
export function drafted(made, drafts, id) {
  for (const [name, value] of Object.entries(drafts.get(id) ?? {})) if (made.elements[name]) made.elements[name].value = value;
  made.addEventListener("input", ({ target }) => drafts.set(id, { ...drafts.get(id), [target.name]: target.value }));
  return made;
}

export function form(label, submit, ...fields) {
  async function onsubmit(event) {
    event.preventDefault();
    const send = event.target.querySelector("button.main");
    send.disabled = true;
    try { await submit(Object.fromEntries(new FormData(event.target)), event.target); } finally { send.disabled = false; }
  }
  return h("form.row", { onsubmit }, fields, h("button.main", label));
}

/** Lays a form's fields out so that they share the width of its card. */
export function filters(made) {
  made.classList.add("filters");
  return made;
}

/** A plot that there is nothing to draw for is left out. */
export async function plot(title, path, parameters) {
  try {
    return card(title, h("img.plot", { src: await picture(path, parameters), alt: title }));
  } catch (error) {
    if (error.status !== 404) throw error;
  }
}

export function undoButton(decision, then = refresh) {
  return button("Undo", async () => { await post(`/decisions/${decision.id}/undo`); notice("Undone."); await then(); }, "small");
}

export const decidedBy = (decision) => h("small", `${decision.who}, ${when(decision.at)}`);

const keyed = new WeakMap();

/** Keys act on the page while `node` is shown, and not while someone types or another key's action runs. */
export function shortcuts(node, actions) {
  keyed.set(node, { actions, alone: oneAtATime() });
  node.setAttribute("data-keys", "");
  return node;
}

addEventListener("keydown", (event) => {
  const { actions, alone } = keyed.get(document.querySelector("[data-keys]")) ?? {};
  if (!actions || document.querySelector("dialog[open]")) return;
  if (event.key === "Escape") event.target.blur();
  if (event.target.matches("input, textarea, select") || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (!Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  guarded(alone(actions[event.key]))();
});

const fresh = new WeakMap();

/** Calls `update` every second for as long as `node` is shown, except while another page loads or a question is open. */
export function keepFresh(node, update) {
  fresh.set(node, update);
  node.setAttribute("data-fresh", "");
  return node;
}

(async () => {
  for (;;) {
    await pause(1000);
    if (!document.querySelector("body.loading, dialog[open]")) await Promise.allSettled([...document.querySelectorAll("[data-fresh]")].map((node) => fresh.get(node)()));
  }
})();
