// What changed a protocol's conclusions, and its searches of PubMed.

import { get, post } from "./api.js";
import { conclusionOf } from "./findings.js";
import { button, card, effect, go, h, link, several, table, when } from "./parts.js";

function searching(review, searches) {
  const { search } = review.protocol;
  if (!search) return card("PubMed", h("p.soft", "To have new papers fetched, give ", link("the protocol", review.path("protocol")), " a search."));
  const now = async () => go(review.path("changes"), { job: (await post(`${review.api}/searches`)).id });
  const found = (one) => link(one.found == null ? "see its job" : `${several(one.found, "paper")}, ${one.new} new`, `/job/${one.job}`);
  return card("PubMed", h("div.row", h("code", search.query), h("small", search.every ? `Sent every ${search.every}.` : "Sent only when you ask."), button("Search now", now, "small")),
    searches.length > 0 && table(searches, { When: (one) => when(one.at), Search: (one) => one.query, Found: found }, "cards"));
}

export async function changesView(review) {
  const [changes, searches] = await Promise.all([get(`${review.api}/changes`), get(`${review.api}/searches`)]);
  const listed = table(changes, {
    Outcome: (one) => [link(one.outcome, review.path("findings"), { outcome: one.outcome }), h("div", h("small", when(one.at)))],
    Before: (one) => [conclusionOf({ effect_conclusion: one.previous }), effect(one.previous_effect)], After: (one) => [conclusionOf(one), effect(one.effect)],
    Why: (one) => [one.cause, one.job && [" ", link("See the job", `/job/${one.job}`)]],
  }, "cards");
  return [card("What changed a conclusion", changes.length ? listed : h("p.soft", "No conclusion has changed yet.")), searching(review, searches)];
}
