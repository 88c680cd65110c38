// Asking what to do with an uploaded file whose name a stored document has.

import { finished, get, upload } from "./api.js";
import { button, card, h, oneAtATime } from "./parts.js";

/** Shows the question about one name in `place`. Resolves to the job that its answer starts, or to null if it is skipped. */
async function ask(place, name, key, files, read) {
  const [stored, alone] = [await get("/document", { name: key }), oneAtATime()];
  return new Promise((answered) => {
    const answer = (label, how) => button(label, alone(async () => {
      answered(how && (await finished(await upload("/documents/files", files, { same_name: how, read }), true)));
      row.remove();
    }));
    const row = h("div.item.stack", h("div", h("b", name), " differs from the stored document of that name, which starts:"), h("blockquote", stored.text.trim().slice(0, 200)),
      // Of several files with one name, none can be said to replace the others.
      h("div.row", files.length === 1 && answer("Replace", "replace"), answer("Keep both", "keep"), answer("Skip", null)));
    place.append(row);
  });
}

/** Asks, in `place`, about each of the files that these jobs left out for its name. Returns the jobs that the answers start. */
export async function askAboutNamesakes(place, jobs, files, read) {
  const rejected = await Promise.all(jobs.filter((job) => job.rejected).map((job) => get(`/jobs/${job.id}/rejections`, { limit: 1000 })));
  const clashes = new Map(rejected.flat().filter((one) => one.namesake).map((one) => [one.file, one.namesake]));
  if (!clashes.size) return [];
  const rows = h("div.stack");
  const advice = h("p.soft", "Replace it if this is a corrected version: annotations and corrections carry over. Keep both if it is another paper.");
  place.replaceChildren(card("Is it the same paper?", advice, rows));
  const asking = [...clashes].map(([name, key]) => ask(rows, name, key, files.filter((file) => file.name === name), read));
  place.scrollIntoView();
  return (await Promise.all(asking)).filter(Boolean);
}
