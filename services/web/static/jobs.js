// The list of jobs, and one job: its progress, what it left out, its papers, what it changed and its claims.

import { get, isRunning, post } from "./api.js";
import { documentTable } from "./documents.js";
import { claimTable } from "./lists.js";
import { address, badge, button, card, claimLink, count, effect, effectOf, empty, go, grade, h, header, keepFresh, link, meter, notice, PAGE, pager, refresh, several, table, when } from "./parts.js";
import { retractButton } from "./retract.js";

const CLAIMS_SHOWN = 10;
const JOBS_SHOWN = 25;
const LEFT_OUT_SHOWN = 100;

export async function extract(documents) {
  const plan = await post("/extractions/estimate", { documents });
  const price = plan.local
    ? `about ${Math.ceil(plan.seconds / 60)} min. This small local model misses most facts, and the first run downloads 3.4 GB`
    : plan.cost == null ? "at a price that is not set" : `costing about ${plan.cost}`;
  if (plan.model && !confirm(`${plan.calls} calls to ${plan.model} and ${count(plan.tokens)} tokens, ${price}. Go on?`)) return;
  go(`/job/${(await post("/extractions", { documents })).id}`);
}

async function readPapers(job) {
  go(`/job/${(await post("/extractions", { documents: await get(`/jobs/${job.id}/documents`), passes: ["results"] })).id}`);
}

/** The API's advice names options of the command line. */
const forThePage = (reason) => reason.replace(/Say which is which, such as --map.*/, "Upload it by itself, and you will be asked which column is which.");

function state(job) {
  const left = job.rejected + job.failed;
  return job.state === "done" && left ? h("span.badge.paused", `done, ${count(left)} left out`) : badge(job.state);
}

function progress(job) {
  const doing = { read: "read", extract: "read" }[job.kind] ?? "loaded";
  const [done, all, unit] = job.stored && job.total ? [job.total - job.pending, job.total, "judged"] : [job.loaded, job.rows, doing];
  return all > 0 && h("span.nowrap", meter(done / all), `${count(done)} of ${count(all)} ${unit}`);
}

export async function jobsPage(asked) {
  const [list, offset] = [h("div"), Number(asked.offset ?? 0)];
  const columns = {
    Job: (job) => [link(job.description.replace(/\.$/, ""), `/job/${job.id}`), job.error && h("div", h("small", forThePage(job.error)))],
    Started: (job) => h("span.nowrap", when(job.created_at)), State: state, Progress: progress,
  };
  let shown;
  async function update() {
    const jobs = await get("/jobs", { offset, limit: JOBS_SHOWN + 1 });
    if (shown === (shown = JSON.stringify(jobs))) return;
    const pages = h("div.row.pager", offset > 0 && link("Previous page", "/jobs", { offset: Math.max(0, offset - JOBS_SHOWN) }),
      jobs.length > JOBS_SHOWN && link("Next page", "/jobs", { offset: offset + JOBS_SHOWN }));
    list.replaceChildren(jobs.length || offset ? card("", table(jobs.slice(0, JOBS_SHOWN), columns, "cards"), pages) : empty("No jobs yet", link("Upload a file", "/upload"), " to start one."));
  }
  await update();
  return [header("Jobs", "Uploads, corrections and retractions, the latest first, with who made them."), keepFresh(list, update)];
}

async function leftOut(job) {
  if (!job.rejected && !job.failed) return null;
  const [rejections, failures] = await Promise.all([get(`/jobs/${job.id}/rejections`, { limit: LEFT_OUT_SHOWN }), get("/failures", { job: job.id, limit: LEFT_OUT_SHOWN })]);
  const rows = [...rejections.map((one) => [one.line ? `${one.file} line ${one.line}` : one.file, one.reason]), ...failures.map((one) => [one.what, one.error])];
  const more = job.rejected + job.failed - rows.length;
  const retry = async () => { notice(`Queued again: ${await post("/failures/retry", undefined, { job: job.id })}.`); refresh(); };
  return card("Left out", table(rows, { Where: ([place]) => place, Why: ([, reason]) => forThePage(reason) }, "cards"),
    more > 0 && h("small", `And ${count(more)} more.`), failures.length > 0 && h("div", button("Retry", retry)));
}

async function papers(job) {
  if (!["add", "read", "extract"].includes(job.kind)) return null;
  const { total, documents } = await get("/listings/documents", { job: job.id, limit: PAGE });
  const read = job.kind === "add" && job.stored && !job.next_job && documents.some((one) => one.results == null)
    && h("div", button("Read trials' results into claims", () => readPapers(job)));
  const pages = pager(0, documents.length, total, "document", (offset) => address("/documents", { job: job.id, offset }));
  return total > 0 && card("Documents", documentTable(documents, job.kind !== "add" && isRunning(job) ? "waiting…" : "not read"), pages, read);
}

async function changes(job, asked) {
  if (isRunning(job)) return null;
  const offset = Number(asked.offset ?? 0);
  const { total, changes: found } = await get(`/jobs/${job.id}/changes`, { offset, limit: PAGE });
  if (!total) return ["retract", "correct"].includes(job.kind) && card("What changed", h("p.soft", "No verdict, effect or grade changed."));
  const sources = (claim) => claim.evidence_studies > 0 && h("small", claim.evidence_basis === "studies" ? several(claim.evidence_studies, "study", "studies") : several(claim.evidence_studies, "source"));
  const standing = (claim) => [h("div", badge(claim.verdict), " ", sources(claim)), effect(effectOf(claim)), h("div", grade(claim))];
  const columns = { Claim: (one) => claimLink(one.after), Before: (one) => standing(one.before), After: (one) => standing(one.after) };
  return card("What changed", table(found, columns, "cards"), pager(offset, found.length, total, "claim", (to) => address(`/job/${job.id}`, { ...asked, offset: to })));
}

async function claims(job) {
  if (!job.total || ["retract", "correct"].includes(job.kind)) return null;
  const { total, claims: found } = await get("/listings/claims", { job: job.id, sort: "certainty", limit: CLAIMS_SHOWN });
  const rank = found.some((one) => one.evidence_basis === "studies") && link("Rank them by outcome", "/rankings");
  return total > 0 && card("Claims", claimTable(found), h("div.row.pager", link(total > 1 ? `Search all ${count(total)} claims of this job` : "List it under Claims", "/claims", { job: job.id }), rank));
}

function summary(job) {
  const act = (path, body) => async () => { await post(`/jobs/${job.id}/${path}`, body); refresh(); };
  const tokens = job.usage.calls > 0 && h("small", `${several(job.usage.calls, "call")} to chat models, ${several(job.usage.input_tokens + job.usage.output_tokens, "token")}`);
  return card("", h("div.row", { role: "status" }, state(job), progress(job), tokens,
    job.state === "running" && button("Cancel", act("cancel"), "small"), job.state === "paused" && button("Go on with no budget", act("resume", {}), "small"),
    job.state === "done" && ["ingest", "check"].includes(job.kind) && button("Undo this load", async () => confirm("Take its rows out, and put back any that it replaced?") && go(`/job/${(await post(`/jobs/${job.id}/unload`)).id}`), "small")),
  job.next_job && h("div", link("See the papers being read", `/job/${job.next_job}`)), job.error && h("p", forThePage(job.error)), job.notes.map((note) => h("small", note)));
}

/** `asked.after` names the jobs that stored this one's files, so that what they left out is shown too. */
export async function jobPage(asked, id) {
  const body = h("div.sections");
  const earlier = await Promise.all((asked.after?.split(",") ?? []).map((one) => get(`/jobs/${one}`)));
  const before = [await Promise.all(earlier.map(leftOut)), earlier.flatMap((one) => one.notes).map((note) => h("small", note))];
  let job;
  async function update() {
    const now = await get(`/jobs/${id}`);
    if (JSON.stringify(now) === JSON.stringify(job)) return;
    const [problems, ...found] = await Promise.all([leftOut(now), changes(now, asked), claims(now), papers(now)]);
    body.replaceChildren(...[summary((job = now)), before, problems, isRunning(now) ? found.reverse() : found].flat(Infinity).filter(Boolean));
  }
  await update();
  const source = job.kind === "retract" && job.inputs.length > 0 && await get("/source", { name: job.inputs[0] }).catch(() => null);
  const top = header(job.description.replace(/\.$/, ""), `${when(job.created_at)} · job ${job.id}`, source?.retracted && retractButton(source.name, true));
  return [top, keepFresh(body, async () => ["done", "failed"].includes(job.state) || update())];
}
