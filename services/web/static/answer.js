// The form for an answer that is no candidate as it stands: figures picked from a table, or typed.

import { post } from "./api.js";
import { ARM_NUMBERS, REPORTED } from "./figures.js";
import { button, choice, field, form, h, words } from "./parts.js";

const SIDES = { intervention: "Intervention", comparator: "Comparator" };
const MOST_PLACES = { intervention: 3, comparator: 3, doses: 20 };
const isSame = (a, b) => ["table", "row", "column"].every((part) => a[part] === b[part]);

/** `asked` names the cell, `send` takes the answer, and `changed` is called when the picks change. The form starts hidden. */
export function answerForm(api, asked, send, changed) {
  const picks = { intervention: [], comparator: [], doses: [] };
  let [side, base, shown, typed, turn] = ["intervention", {}, {}, new Set(), 0];
  const fault = h("small.fault", { role: "alert" });
  const slots = Object.fromEntries(Object.keys(picks).map((name) => [name, button("", () => { side = name; label(); }, `small.slot.${name}`)]));
  const number = (title, name, more) => field(title, name, "", { size: 5, ...more });
  const arm = ([name, title]) => h("fieldset", h("legend", title, " ", slots[name], name === "intervention" && [" ", slots.doses]),
    Object.entries(ARM_NUMBERS).map(([part, text]) => number(text, `${name}_${part}`, { inputmode: "decimal", "aria-label": `${title} ${part}` })));
  const more = h("details", h("summary", h("small", "An effect as reported, a unit, or only a direction")), h("div.row",
    Object.entries(REPORTED).map(([name, title]) => number(title, name)), choice("The means are", "change", "", ["", "true"], (one) => (one ? "changes from baseline" : "final values")),
    choice("Direction", "direction", "", ["", "decreases", "increases", "has_no_effect_on"], (one) => words(one) || "from the numbers")));
  const made = form("Confirm these", () => send(answer()).catch((error) => { fault.textContent = error.message; }), Object.entries(SIDES).map(arm), more, fault);
  const boxes = [...made.querySelectorAll("input, select")];
  made.append(button("Cancel", close));
  made.classList.add("correction", "current");
  made.hidden = true;
  made.addEventListener("input", ({ target }) => typed.add(target));
  made.addEventListener("change", () => isPicked() && preview());

  const isPicked = () => Object.keys(SIDES).every((name) => picks[name].length);
  function answer() {
    const values = [...typed].filter((box) => box.value !== (shown[box.name] ?? "")).map((box) => [box.name, box.value.trim() || null]);
    const cells = Object.entries(picks).map(([name, own]) => [name === "doses" ? "other_doses" : `${name}_cells`, own.map(({ text, ...place }) => place)]);
    return { ...base, ...Object.fromEntries(cells), values: Object.fromEntries(values) };
  }
  /** Shows these numbers in the boxes that nobody has typed in. */
  function fill(numbers) {
    for (const box of boxes.filter((one) => !typed.has(one))) {
      const value = numbers[box.name] || (numbers[box.name] === 0 ? 0 : "");
      shown[box.name] = box.value = box.name === "direction" ? "" : String(typeof value === "number" ? Number(value.toPrecision(8)) : value);
    }
  }
  function label() {
    for (const [name, slot] of Object.entries(slots)) {
      const [none, use] = name === "doses" ? ["+ another dose", "the figures of arms to join this one"] : ["click its figure", "another cell of this arm: its SD, or its size"];
      slot.textContent = picks[name].map((one) => one.text).join(" · ") || none;
      slot.title = `Then click ${use}`;
      slot.ariaPressed = String(name === side);
    }
  }
  async function preview() {
    const mine = ++turn;
    made.setAttribute("aria-busy", "true");
    const [numbers, message] = await post(`${api}/cell/preview`, { ...asked, ...answer() }).then((found) => [found, ""], (error) => [{}, error.message]);
    if (mine === turn || !isPicked()) made.removeAttribute("aria-busy");
    if (mine !== turn) return;
    fill(numbers);
    fault.textContent = message;
    return !message;
  }
  function reset(from, numbers) {
    [base, shown, typed, fault.textContent] = [from, {}, new Set(), ""];
    turn++;
    fill(numbers);
  }
  function close() {
    for (const own of Object.values(picks)) own.length = 0;
    [side, made.hidden] = ["intervention", true];
    changed();
  }

  /** Opens the form on a candidate's numbers, or empty. */
  function edit(candidate) {
    close();
    reset(candidate ? { candidate: candidate.id } : {}, candidate ?? {});
    made.hidden = false;
    label();
    boxes[candidate?.intervention_mean == null ? 0 : 2].focus();
  }
  /** Gives a table's cell to the arm whose turn it is, or takes it back if it was picked. */
  async function pick(place) {
    if (made.hidden || base.candidate) reset({}, {});
    const owner = sideOf(place);
    if (owner) picks[(side = owner)] = picks[owner].filter((one) => !isSame(one, place));
    else if (picks[side].length < MOST_PLACES[side]) picks[side].push(place);
    if (!owner && picks[side].length === 1) side = Object.keys(SIDES).find((name) => !picks[name].length) ?? "doses";
    made.hidden = false;
    label();
    changed();
    if (!isPicked()) return turn++, fill({});
    if (await preview()) made.querySelector("button.main").focus();
  }
  const sideOf = (place) => Object.keys(picks).find((name) => picks[name].some((one) => isSame(one, place)));
  return { made, edit, pick, sideOf };
}
