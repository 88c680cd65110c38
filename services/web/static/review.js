// The review queue, and the random samples that estimate the graph's accuracy. Both work from the keyboard.

import { get, post } from "./api.js";
import { grounds } from "./claim.js";
import { badge, button, card, claimLink, count, empty, go, grade, h, header, link, notice, oneAtATime, percent, said, shortcuts, table, verdict, when } from "./parts.js";

const interval = (sample) => `${percent(sample.low)} to ${percent(sample.high)}`;

function estimate(sample) {
  const unsure = sample.undecided ? ` ${count(sample.undecided)} left out as unsure.` : "";
  if (!sample.reviewed) return `None of the ${count(sample.population)} claims counts yet.${unsure}`;
  return `${percent(sample.estimate)} are true (95% interval ${interval(sample)}, from ${sample.reviewed} of ${count(sample.population)} claims).${unsure}`;
}

async function errors() {
  const { rates, clusters } = await get("/errors");
  if (!clusters.length) return null;
  const cluster = (one) => h("p", h("b", `${one.size} × `), link(one.example, `/claim/${one.claim_ids[0]}`));
  const columns = { By: (r) => r.by, Kind: (r) => r.value, Wrong: (r) => `${r.wrong} of ${r.judged}`, Rate: (r) => `${percent(r.rate)} (${interval(r)})` };
  return h("div.columns", card("Where the judges went wrong", clusters.map(cluster)), card("Error rates", table(rates.filter((r) => r.wrong).slice(0, 12), columns, "cards")));
}

async function samples() {
  const found = await get("/samples");
  const draw = button("How accurate is my graph?", async () => go("/review", { sample: (await post("/samples", undefined, { margin: 0.1 })).id }));
  const columns = {
    Drawn: (one) => (one.at ? `${when(one.at)}, by ${one.who}` : one.id), True: (one) => one.reviewed > 0 && [h("b", percent(one.estimate)), ` (${interval(one)})`],
    Reviewed: (one) => `${one.reviewed} of ${count(one.population)}${one.undecided ? `, ${one.undecided} left out` : ""}`,
    "": (one) => (one.done ? badge("done") : link("Go on", "/review", { sample: one.id })),
  };
  return card("Accuracy", h("div.row", draw, h("span.soft", "Review a random sample, to estimate the share of claims that are true.")), found.length > 0 && table(found, columns, "cards"));
}

export async function reviewPage({ sample: sampleId }) {
  const [body, skipped, gone] = [h("div.stack"), new Set(), new Set()];
  const made = []; // Pairs of a claim and the decision on it.
  const note = h("input", { placeholder: "Note (n)", "aria-label": "Note" });
  const alone = oneAtATime(body);
  const key = (letter, name) => button([h("kbd", letter), name], actions[letter]);
  let shown; // Set only as it is drawn, so that no key acts on a claim that is still loading, or that failed to.
  let queue = [];

  /** The sample if there is one, the next claim that still exists, and its evidence. */
  async function following() {
    for (;;) {
      const sample = sampleId && (await get(`/samples/${sampleId}`));
      if (!sample && !queue.length) queue = (await get("/review-queue", { limit: Math.min(1000, 50 + skipped.size) })).filter((one) => !skipped.has(one.claim_id));
      const claim = sample ? sample.next : queue[0];
      try {
        return [sample, claim, claim && (await grounds(await get(`/claims/${claim.claim_id}`), Boolean(sample)))];
      } catch (error) {
        if (error.status !== 404 || gone.has(claim.claim_id)) throw error;
        gone.add(claim.claim_id);
        pass(claim);
      }
    }
  }
  function ending(sample) {
    if (sample) return empty("The sample is complete", estimate(sample));
    if (!skipped.size) return empty("Nothing waits for review", link("Upload more claims", "/upload"), " to go on.");
    return empty(`${count(skipped.size)} skipped`, "No other claim waits for review. ", button("Go through them again", alone(() => { skipped.clear(); return next(); })));
  }
  async function next(reviewed = made.length) {
    shown = null;
    const [sample, claim, quotes] = await following().catch((error) => {
      body.replaceChildren(empty("The next claim could not be loaded", error.message), h("div.row", button("Try again", alone(() => next())), made.length > 0 && key("z", "Undo")));
      throw error;
    });
    [shown, note.value] = [claim, ""];
    if (!claim) return body.replaceChildren(ending(sample), h("div.row", reviewed > 0 && key("z", "Undo")));
    body.replaceChildren(card("",
      h("h1", { "data-claim": claim.claim_id }, sample ? said(claim) : claimLink(claim)),
      !sample && h("div.row", verdict(claim), grade(claim), h("span.soft", claim.verdict_reason)),
      h("div.row", key("t", "True"), key("f", "False"), key("u", "Unsure"), !sample && key("s", "Skip"), key("z", "Undo"), note),
      quotes, h("small", sample ? estimate(sample) : `${reviewed} reviewed so far${skipped.size ? `, ${count(skipped.size)} skipped` : ""}.`)));
  }
  const pass = (claim) => { queue = queue.filter((one) => one.claim_id !== claim.claim_id); };

  function send(claim, label) {
    if (sampleId && label === "unverified") return post(`/samples/${sampleId}/unsure/${claim.claim_id}`, undefined, { note: note.value });
    const [, own] = made.findLast(([one]) => one.claim_id === claim.claim_id) ?? [];
    return post(`/claims/${claim.claim_id}/reviews`, { verdict: label, note: note.value }, { replaces: own?.id ?? "none" });
  }
  const decide = (label) => alone(async () => {
    const claim = shown;
    if (!claim) return;
    try {
      const decision = await send(claim, label);
      if (made.at(-1)?.[1].id !== decision.id) made.push([claim, decision]);
    } catch (error) {
      if (![404, 409].includes(error.status)) throw error;
      notice(error.status === 404 ? "That claim has been deleted in the meantime." : "Someone else has reviewed that claim in the meantime. Their review stands.", { tone: "conflicting" });
    }
    pass(claim);
    await next();
  });
  const actions = {
    t: decide("supported"), f: decide("refuted"), u: decide("unverified"), n: () => note.focus(),
    s: alone(async () => {
      if (sampleId || !shown) return;
      skipped.add(shown.claim_id);
      pass(shown);
      await next();
    }),
    z: alone(async () => {
      if (!made.length) return notice("There is nothing to undo.");
      const [claim, decision] = made.at(-1);
      await post(`/decisions/${decision.id}/undo`);
      pass(claim);
      queue.unshift(claim);
      await next(made.length - 1);
      made.pop(); // Last, so that trying again after a failure undoes this decision and not the one before.
    }),
  };
  const [, ...more] = await Promise.all([next(), ...(sampleId ? [] : [samples(), errors()])]);
  const top = sampleId
    ? header("How accurate is my graph?", ["Claims come in random order, with their verdicts hidden, until the estimate is close enough. Unsure leaves one out. ", link("All samples", "/review")])
    : header("Review", "The most doubtful and consequential first. Your verdict outranks every model's.");
  return [top, shortcuts(body, actions), more];
}
