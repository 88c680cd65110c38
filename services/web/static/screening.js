// Which documents are in a review and why, with the flow diagram. A person can overrule each decision.

import { get, post } from "./api.js";
import { address, askFor, badge, button, card, choice, count, empty, field, filters, folded, form, go, h, link, PAGE, pager, plot } from "./parts.js";

const SHOWN = { all: () => true, "to check": (one) => one.flagged, included: (one) => one.included, excluded: (one) => !one.included };

export async function screeningView(review, asked) {
  const [all, diagram] = await Promise.all([get(`${review.api}/studies`), plot("Flow diagram", `${review.api}/flow/diagram`)]);
  if (!all.length) return empty("No paper has been screened yet", link("Upload papers", "/upload"), ". Each is screened and read as it arrives.");
  const [path, offset, show] = [review.path("screening"), Number(asked.offset ?? 0), Object.hasOwn(SHOWN, asked.show) ? asked.show : "all"];

  async function decide(one, decision) {
    const job = await post(`${review.api}/studies`, { document: one.document, replaces: one.version, ...decision });
    go(path, { ...asked, job: job.id }, { stay: true });
  }
  const overrule = (one, included) => askFor(`${included ? "Include" : "Exclude"} ${one.study_name}?`, included ? "Include" : "Exclude", ({ reason }) => decide(one, { included, reason }),
    h("p.soft", one.title ?? one.document), field("Reason, which the report prints", "reason", "", { required: true }));
  function join(one) {
    const others = new Map(all.filter((other) => other.included && other !== one).map((other) => [other.document, `${other.study_name}: ${other.title ?? other.document}`]));
    const reason = (given) => (given.same_as === one.document ? "A study of its own." : "Another report of an included study.");
    return askFor(`Which study does ${one.study_name} report?`, "Save", (given) => decide(one, { included: true, reason: reason(given), same_as: given.same_as }),
      h("p.soft", "Several reports of one study count once."), choice("The same study as", "same_as", one.study, [one.document, ...others.keys()], (name) => others.get(name) ?? "none of the others"));
  }
  function item(one) {
    const actions = one.criterion !== "retracted" && [
      one.flagged && button("Keep it in", () => decide(one, { included: true, reason: "Checked, and eligible." }), "small"),
      button(one.included ? "Exclude" : "Include", () => overrule(one, !one.included), "small"), one.included && button("Same study as…", () => join(one), "small"),
    ];
    return h("div.item.screened",
      h("div", badge(one.flagged ? "to check" : one.included ? "included" : "excluded"), " ", h("b", one.study_name), " ", one.study_name !== one.document && h("small", one.document)),
      h("div", link(one.title ?? "Open it", `/document/${one.document_key}`, one.end ? { start: one.start, end: one.end } : {})),
      h("div", one.reason, one.decided_by && h("small", ` Decided by ${one.decided_by}.`)), one.automatic && h("small", `The screening had said: ${one.automatic}`),
      one.quote && one.quote.replace(/^#+ /, "") !== one.title && h("blockquote.context", one.quote), h("div.row", actions));
  }

  const wanted = folded(asked.text ?? "").split(" ");
  const found = all.filter((one) => SHOWN[show](one) && wanted.every((word) => folded(`${one.study_name} ${one.document} ${one.title} ${one.reason}`).includes(word)));
  const page = found.slice(offset, offset + PAGE);
  const chip = ([name, fits]) => h("a", { href: address(path, { show: name, text: asked.text }), "aria-current": name === show && "true" }, `${count(all.filter(fits).length)} ${name === "all" ? "screened" : name}`);
  const search = filters(form("Search", ({ text }) => go(path, { show, text }), field("Words of the title, name or reason", "text", asked.text, { type: "search" })));
  const list = card("", h("div.chips", Object.entries(SHOWN).map(chip)), search, page.map(item), pager(offset, page.length, found.length, "document", (to) => address(path, { ...asked, offset: to })));
  return h("div.columns.screening", list, diagram);
}
