// Whether a claim's effect differs with its studies' dose, duration, year or any other column.

import { get, save } from "./api.js";
import { button, card, choice, count, effect, h, plot, pValue, table, words } from "./parts.js";

const short = (number) => String(Number(number.toPrecision(3))).replace("-", "−");

function subgroups({ subgroups: groups, subgroup_p: p }) {
  const columns = { Subgroup: (one) => one.name, Studies: (one) => count(one.effect.studies), People: (one) => one.participants && count(one.participants), Effect: (one) => effect(one.effect) };
  return [table(groups, columns, "cards"), h("p", p == null ? "There are too few subgroups to test for a difference." : `Test for a difference between subgroups: ${pValue(p)}.`),
    h("small", "Nobody was randomised between studies, so a difference may have another cause.")];
}

async function regression({ regression: found }, path, parameters) {
  const { slope, test, residual } = found;
  const drawn = await plot("Bubble plot", path, parameters);
  return [
    h("p", `For each 1${found.unit ? ` ${found.unit}` : ""} more of ${words(found.moderator)}, the ${found.scale} changes by ${short(slope.estimate)} (${short(slope.ci_low)} to ${short(slope.ci_high)}), ${pValue(test.p_value)}.`),
    h("small", `${found.points.length} studies. τ² left: ${short(found.tau2)}${found.r2 == null ? "" : `, R² ${Math.round(found.r2)}%`}. Test of the heterogeneity left: ${pValue(residual.p_value)}. `, found.notes.join(" ")),
    h("div.whole", drawn?.querySelector("img")),
    h("div.row", ["svg", "png"].map((format) => button(`Bubble plot as ${format.toUpperCase()}`, () => save(`bubble.${format}`, path, { ...parameters, format }), "small"))),
  ];
}

export function moderators({ claim_id: id, moderators: names }, filter) {
  if (!names.length) return null;
  const [chosen, result] = [choice("Moderator", "moderator", names.includes("dose") ? "dose" : names[0], names), h("div.stack", { role: "status" })];
  const analysis = (label, parameter, draw) => button(label, async () => {
    const moderator = chosen.querySelector("select").value;
    const shown = await get(`/claims/${id}/explanation`, { ...filter, [parameter]: moderator })
      .then((found) => draw(found, `/claims/${id}/bubble`, { ...filter, moderator }), (error) => h("small.fault", error.message));
    result.replaceChildren(h("div.stack", shown));
  });
  return card("Subgroups and meta-regression", h("form.row", chosen, analysis("Subgroups", "by", subgroups), analysis("Meta-regression", "regress", regression)), result);
}
