// The list of protocols, and the frame that one protocol's pages share.

import { get, isRunning, save } from "./api.js";
import { biasView } from "./bias.js";
import { cellView } from "./cell.js";
import { changesView } from "./changes.js";
import { findingsView } from "./findings.js";
import { gridView } from "./grid.js";
import { address, button, card, decidedBy, empty, h, header, keepFresh, link, refresh, several, table } from "./parts.js";
import { fromFile, pathOf, protocolForm, protocolView } from "./protocol.js";
import { screeningView } from "./screening.js";

const TABS = { findings: "Findings", screening: "Screening", grid: "Grid", bias: "Risk of bias", changes: "Changes", protocol: "Protocol" };
const VIEWS = { findings: findingsView, screening: screeningView, grid: gridView, cell: cellView, bias: biasView, changes: changesView, protocol: protocolView };

export async function protocolsPage() {
  const saved = await get("/protocols");
  const names = (things) => things.map((one) => one.name).join(", ");
  const listed = table(saved, {
    Protocol: (one) => [link(one.protocol.title ?? one.name, pathOf(one.name)), h("div", h("small", `${names(one.protocol.intervention)} against ${names(one.protocol.comparator)}`))],
    Outcomes: (one) => names(one.protocol.outcomes), Saved: decidedBy,
  }, "cards");
  const none = empty("No protocols yet", "State a question. Your papers are screened and read for it, and you confirm the figures that matter.");
  return [header("Protocols", "A review of your own question, kept up to date as papers arrive.", h("a.button.main", { href: "#/protocol" }, "New protocol")), saved.length ? card("", listed) : none];
}

/** Says that papers are still being screened, for as long as they are. `redraws` has the page drawn again afterwards. */
async function underway(api, jobId, redraws) {
  async function state() {
    const [{ waiting }, job] = await Promise.all([get(`${api}/flow`), jobId && get(`/jobs/${jobId}`)]);
    return { job, text: waiting ? `${several(waiting, "document")} still to be screened.` : job && isRunning(job) && "The papers are being read and weighed." };
  }
  const { job, text } = await state();
  if (!text) return (job?.failed || job?.error) && h("p.banner.failed", job.error ?? "Some of the work failed.", " ", link("See the job", `/job/${job.id}`));
  const banner = h("p.banner.running", { role: "status" }, text);
  return keepFresh(banner, async () => {
    const now = await state();
    if (now.text) banner.textContent = now.text;
    else if (redraws) refresh();
    else banner.remove();
  });
}

export async function protocolPage(asked, encoded, wanted) {
  if (!encoded) return [header("New protocol", "Every stored paper is screened and read for it, and so is each one that you add later."), protocolForm(), fromFile()];
  const view = Object.hasOwn(VIEWS, wanted) ? wanted : "findings";
  const name = decodeURIComponent(encoded);
  const api = `/protocols/${encodeURIComponent(name)}`;
  // The banner comes first, so that a job which ends meanwhile cannot leave the page out of date with none.
  const [saved, banner] = await Promise.all([get(api), underway(api, asked.job, !["cell", "protocol"].includes(view))]);
  const review = { ...saved, api, path: (to) => pathOf(name, to) };
  const content = await VIEWS[view](review, asked);
  const report = (label, format) => button(label, () => save(`${name}.${format}`, `${api}/report`, { format }), "small");
  const tab = ([to, label]) => h("a", { href: address(review.path(to), { job: banner && asked.job }), "aria-current": to === (view === "cell" ? "grid" : view) && "page" }, label);
  return [header(review.protocol.title ?? name, null, report("Report as Word", "docx"), report("Report as HTML", "html")), h("div.views", Object.entries(TABS).map(tab)), banner, content];
}
