// The included studies' risks of bias, each of which a person can overrule with a reason.

import { get, post } from "./api.js";
import { noStudies } from "./grid.js";
import { address, askFor, badge, button, card, choice, field, go, h, link, PAGE, pager, table } from "./parts.js";
import { DOMAINS } from "./results.js";

export async function biasView(review, asked) {
  const offset = Number(asked.offset ?? 0);
  const included = (await get(`${review.api}/studies`)).filter((one) => one.included).sort((a, b) => a.study_name.localeCompare(b.study_name));
  const names = new Map(included.slice(offset, offset + PAGE).map((one) => [one.document_key, one.study_name]));
  if (!names.size) return noStudies(review);
  const readings = await get("/readings", { document: [...names.keys()] });

  function overrule(reading, domain, rating) {
    const key = reading.document_key;
    // The dialog has shown whose rating stands, so only one that was made since is a conflict.
    async function rate({ risk, reason }) {
      const { job } = await post("/corrections", { document: key, action: "study", values: { [domain]: risk }, reason, start: rating.start, end: rating.end, overrule: Boolean(rating.corrected_by) });
      go(review.path("bias"), { ...asked, job: job.id }, { stay: true });
    }
    return askFor(`${names.get(key)}: ${DOMAINS[domain].toLowerCase()}`, "Save", rate,
      rating.quote ? h("blockquote", rating.quote) : h("p.soft", "Nothing on this was found in the paper."), rating.corrected_by && h("small", `Rated ${rating.risk} by ${rating.corrected_by}.`),
      choice("Risk of bias", "risk", rating.risk, ["low", "unclear", "high"]), field("Reason, which the report prints", "reason", rating.reason, { required: true }));
  }
  const cell = (domain) => (reading) => {
    const rating = reading.bias.find((one) => one.domain === domain) ?? {};
    const made = button(rating.risk ?? "not assessed", () => overrule(reading, domain, rating), `small.risk.risk-${rating.risk}`);
    made.title = rating.reason ?? rating.quote ?? "";
    return [made, rating.corrected_by && h("div", h("small", `by ${rating.corrected_by}`))];
  };
  const listed = table(readings, {
    Study: (one) => link(names.get(one.document_key), `/document/${one.document_key}`),
    ...Object.fromEntries(Object.entries(DOMAINS).map(([domain, name]) => [name, cell(domain)])), Overall: (one) => badge(one.facts.risk_of_bias ?? "not assessed"),
  }, "cards");
  return card("", h("small", "Press a rating to read the words that it rests on, or to overrule it."), listed,
    pager(offset, readings.length, included.length, "paper", (to) => address(review.path("bias"), { offset: to })));
}
