// Putting papers and tables in, by dropping or choosing them.

import { finished, post, upload } from "./api.js";
import { columnsForm } from "./columns.js";
import { askAboutNamesakes } from "./namesakes.js";
import { card, count, field, filters, form, go, h, header, meter, several } from "./parts.js";

const FILES_IN_A_REQUEST = 200;
const OPENING_BYTES = 1 << 20;

/** The files in a dropped file or folder, without the hidden ones. */
async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [await new Promise((...settle) => entry.file(...settle))];
  const [reader, found] = [entry.createReader(), []];
  for (let entries; (entries = await new Promise((...settle) => reader.readEntries(...settle))).length;) {
    for (const one of entries) found.push(...await filesIn(one));
  }
  return found;
}

/** A form whose files are chosen, or dropped on it, which also sends it. */
function filesForm(label, hint, action, send, ...fields) {
  const chosen = h("small", hint);
  const input = h("input", { type: "file", multiple: true, required: true, "aria-label": label, onchange: tell });
  const zone = h("label.drop", input, h("b", "Drop files or a folder here, or choose files"), chosen);
  const made = form(action, (given) => send([...input.files], given), zone, fields);
  function tell() {
    chosen.textContent = input.files.length > 1 ? `${several(input.files.length, "file")} chosen` : input.files[0]?.name ?? hint;
  }
  async function ondrop(event) {
    event.preventDefault();
    zone.classList.remove("over");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
    const files = new DataTransfer();
    for (const file of (await Promise.all(items.map((item) => (item instanceof File ? item : filesIn(item))))).flat()) files.items.add(file);
    if (!files.items.length) throw new Error("There is no file in what was dropped.");
    input.files = files.files;
    tell();
    made.requestSubmit();
  }
  const over = (on) => (event) => { event.preventDefault(); zone.classList.toggle("over", on); };
  return h("div", { ondrop, ondragover: over(true), ondragleave: over(false) }, made);
}

/** Stores the files, and returns their jobs. `progress` is told how many of the files are done. */
async function store(files, read, progress) {
  const [sent, jobs, warn] = [[], [], (event) => event.preventDefault()];
  progress(0);
  addEventListener("beforeunload", warn); // Once they are all sent, the server needs the page no more.
  try {
    for (let at = 0; at < files.length; at += FILES_IN_A_REQUEST) sent.push(await upload("/documents/files", files.slice(at, at + FILES_IN_A_REQUEST), { same_name: "ask", read }));
  } finally { removeEventListener("beforeunload", warn); }
  for (const job of sent) {
    const at = jobs.length * FILES_IN_A_REQUEST;
    jobs.push(await finished(job, true, (now) => progress(at + Math.floor((Math.min(FILES_IN_A_REQUEST, files.length - at) * (now.loaded + now.rejected)) / (now.rows || 1)))));
  }
  return jobs;
}

/** Opens the last of these jobs and of those that read their papers. Its page also shows what the others left out. */
function follow(jobs) {
  const ids = jobs.flatMap((job) => [job.id, job.next_job]).filter(Boolean);
  go(`/job/${ids.pop()}`, { after: ids.join() });
}

export function uploadPage() {
  const [status, question] = [h("div", { role: "status" }), h("div")];
  async function addPapers(files, { read }) {
    try {
      const jobs = await store(files, read, (done) => status.replaceChildren(meter(done / files.length), `Stored ${count(done)} of ${several(files.length, "file")}`));
      const again = await askAboutNamesakes(question, jobs, files, read);
      // A job that loaded nothing, and was then answered for in full, has nothing to tell.
      if (status.isConnected) follow([...jobs.filter((job) => job.loaded || !job.rejected || job.rejected > again.length), ...again]);
    } finally { status.replaceChildren(); }
  }
  async function fetchPapers({ identifiers }) {
    const names = identifiers.replace(/\bPM(C?ID):?\s*/gi, "").split(/[\s,;]+/).filter(Boolean);
    if (!names.length) throw new Error("Give at least one PMID or PMCID.");
    const job = await finished(await post("/documents/identifiers", names, { read: read.control.checked }), true);
    if (status.isConnected) follow([job]);
  }
  async function addTriples(files) {
    const load = async (layout) => go(`/job/${(await upload("/claims/files", files, layout)).id}`);
    const [first] = files;
    const opening = /\.(csv|tsv|txt)$/i.test(first.name) ? new File([first.slice(0, OPENING_BYTES)], first.name) : /\.xlsx$/i.test(first.name) && first;
    const [layout] = files.length === 1 && opening ? await upload("/layouts/files", [opening]) : [];
    if (!layout) return load();
    const about = h("p.soft", "Every row needs a subject, a predicate and an object. Name the columns of numbers too, or they are not pooled. Those of RevMan and metafor are read as they are.");
    question.replaceChildren(card(`Which column of ${first.name} is which?`, about, columnsForm(layout, load, () => question.replaceChildren())));
    question.querySelector("select").focus();
  }
  const read = field("Read trials' results into claims", "read", true, { type: "checkbox" });
  return [header("Upload", "Loading the same file again changes nothing."), h("div.columns",
    card("Papers", h("p.soft", "The evidence. Each trial is read into its arms, results and risk of bias."),
      filesForm("Document files", "PDF, Word, JATS or PubMed XML, MEDLINE, RIS, HTML, Markdown, text, ClinicalTrials.gov's JSON, or a zip of them", "Add documents", addPapers, read), status,
      filters(form("Fetch from PubMed", fetchPapers, field("Or PMIDs and PMCIDs", "identifiers", "", { required: true, placeholder: "31562798, PMC6770000" }))),
      filters(form("Fetch from ClinicalTrials.gov", fetchPapers, field("Or NCT numbers", "identifiers", "", { required: true, placeholder: "NCT03619213" })))),
    card("Triples and tables of results", h("p.soft", "The claims to judge, with or without each trial's numbers."),
      filesForm("Triple files", "CSV, TSV, xlsx, Parquet, JSON, Turtle, KGX, or RevMan's .rm5 or data package", "Validate triples", addTriples))), question];
}
