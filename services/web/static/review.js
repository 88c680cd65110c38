// The review queue, and the random sample that estimates the graph's accuracy. Both work from the keyboard.

import { get, post } from "./api.js";
import { passages } from "./claim.js";
import { button, card, claimLink, empty, go, grade, h, header, link, notice, percent, shortcuts, table, verdict } from "./parts.js";

function estimate(sample) {
  const so = `${percent(sample.low)} to ${percent(sample.high)}, from ${sample.reviewed} of ${sample.population} claims`;
  return sample.reviewed ? `${percent(sample.estimate)} are true (95% interval ${so}).` : "Claims come in random order, with their verdicts hidden.";
}

async function errors() {
  const { rates, clusters } = await get("/errors");
  if (!clusters.length) return null;
  const cluster = (one) => h("p", h("b", `${one.size} × `), link(one.example, `/claim/${one.claim_ids[0]}`));
  const columns = { By: (r) => r.by, Kind: (r) => r.value, Wrong: (r) => `${r.wrong} of ${r.judged}`, Rate: (r) => `${percent(r.rate)} (${percent(r.low)} to ${percent(r.high)})` };
  return h("div.columns", card("Where the judges went wrong", clusters.map(cluster)), card("Error rates", table(rates.filter((r) => r.wrong).slice(0, 12), columns)));
}

export async function reviewPage({ sample: sampleId }) {
  const [body, made, skipped] = [h("div.stack"), [], new Set()];
  const note = h("input", { placeholder: "Note (n)", "aria-label": "Note" });
  let claim;
  let queue = [];

  async function next() {
    let progress;
    if (sampleId) {
      const sample = await get(`/samples/${sampleId}`);
      [claim, progress] = [sample.next, estimate(sample)];
    } else {
      if (!queue.length) queue = (await get("/review-queue", { limit: Math.min(1000, 50 + skipped.size) })).filter((one) => !skipped.has(one.claim_id));
      [claim, progress] = [queue[0], `${made.length} reviewed so far.`];
    }
    note.value = "";
    if (!claim) return body.replaceChildren(sampleId ? empty("The sample is complete", progress) : empty("Nothing waits for review", link("Upload more claims", "/upload"), " to go on."));
    const key = (letter, name, action) => button([h("kbd", letter), name], action);
    body.replaceChildren(card("",
      h("h1", claimLink(claim)),
      !sampleId && h("div.row", verdict(claim), grade(claim), h("span.soft", claim.verdict_reason)),
      h("div.row", key("t", "True", actions.t), key("f", "False", actions.f), key("u", "Unsure", actions.u), !sampleId && key("s", "Skip", actions.s), key("z", "Undo", actions.z), note),
      await passages(await get(`/claims/${claim.claim_id}`), 5), h("small", progress)));
  }

  const decide = (label) => async () => {
    if (!claim) return;
    made.push([claim, await post(`/claims/${claim.claim_id}/reviews`, { verdict: label, note: note.value })]);
    queue.shift();
    await next();
  };
  const actions = {
    t: decide("supported"), f: decide("refuted"), u: decide("unverified"), n: () => note.focus(),
    async s() { if (!sampleId && claim) { skipped.add(queue.shift().claim_id); await next(); } },
    async z() {
      if (!made.length) return notice("There is nothing to undo.");
      const [undone, decision] = made.pop();
      await post(`/decisions/${decision.id}/undo`);
      queue.unshift(undone);
      await next();
    },
  };
  await next();
  const draw = button("How accurate is my graph?", async () => go("/review", { sample: (await post("/samples", undefined, { margin: 0.1 })).id }));
  const top = sampleId ? header("How accurate is my graph?", "It stops when the estimate is within ten points.") : header("Review", "The most doubtful and consequential first. Your verdict outranks every model's.");
  return [top, shortcuts(body, actions), !sampleId && [claim && h("div", draw), await errors()]];
}
