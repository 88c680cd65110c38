import { get, session } from "./api.js";
import { auditPage, scoresPage } from "./audit.js";
import { claimPage } from "./claim.js";
import { documentPage } from "./document.js";
import { documentsPage } from "./documents.js";
import { jobPage, jobsPage } from "./jobs.js";
import { claimsPage, cypherPage, overviewPage } from "./lists.js";
import { networkPage } from "./network.js";
import { empty, field, form, h, refresh } from "./parts.js";
import { protocolPage, protocolsPage } from "./protocols.js";
import { rankingsPage } from "./rankings.js";
import { reportPage } from "./report.js";
import { reviewPage } from "./review.js";
import { uploadPage } from "./upload.js";

const MENU = [
  ["", "Overview", overviewPage],
  ["upload", "Upload", uploadPage],
  ["documents", "Documents", documentsPage],
  ["protocols", "Protocols", protocolsPage],
  ["claims", "Claims", claimsPage],
  ["report", "Report", reportPage],
  ["rankings", "Rankings", (asked) => (asked.network ? networkPage : rankingsPage)(asked)],
  ["review", "Review", reviewPage],
  ["audits", "Audits", scoresPage],
  ["jobs", "Jobs", jobsPage],
  ["cypher", "Cypher", cypherPage],
];
const DETAILS = { claim: claimPage, job: jobPage, document: documentPage, audit: auditPage, protocol: protocolPage };
const brand = () => h("div.brand", h("img", { src: "static/icon.svg", alt: "" }), "Edgeproof");

function signIn() {
  const submit = async ({ key, user }) => {
    session.open(key.trim(), user.trim());
    await get("/me").catch((error) => {
      session.close();
      throw error.status === 401 ? new Error("That key is not known, or was revoked.") : error;
    });
    refresh();
  };
  const fields = [field("API key", "key", "", { type: "password", required: true, autofocus: true }), field("Your name, for the project's own key", "user")];
  const signing = form("Sign in", submit, fields);
  signing.className = "stack";
  const help = h("small", "Get a key from ", h("code", "edgeproof env"), " or ", h("code", "edgeproof keys --add NAME"), ".");
  document.body.replaceChildren(h("div.card.sign-in", brand(), h("p.soft", "Which edges to believe, and why."), signing, help));
}

function menu(section, me) {
  const item = ([path, name]) => h("a", { href: `#/${path}`, "aria-current": [section, `${section}s`].includes(path) && "page" }, name);
  const out = h("a", { href: "#/", onclick: () => { session.close(); refresh(); } }, "Sign out");
  const skip = h("button.skip", { type: "button", onclick: () => document.querySelector("main").focus() }, "Skip to the page");
  return h("nav", skip, brand(), h("div.places", MENU.map(item)), h("footer", h("div", `${me.name} · ${me.role}`), out, " · ", h("a", { href: "docs" }, "API")));
}

let latest = 0;
/** How far each entry of the browser's history was scrolled, so that Back returns there and a new page starts at its top. */
const scrolled = new Map();
let entry;
history.scrollRestoration = "manual";

async function show() {
  const turn = ++latest;
  if (!session.key) return signIn();
  const [path, query] = location.hash.slice(2).split("?");
  const [section, id, view] = path.split("/");
  const page = Object.hasOwn(DETAILS, section) ? DETAILS[section] : (MENU.find(([name]) => name === section) ?? MENU[0])[2];
  let me = { name: "", role: "" };
  let content;
  document.body.classList.add("loading");
  try {
    [me, content] = await Promise.all([get("/me").then((found) => (me = found)), page(Object.fromEntries(new URLSearchParams(query)), id, view)]);
  } catch (error) {
    if (error.status === 401) return session.close(), document.body.classList.remove("loading"), signIn();
    content = empty("This page cannot be shown", error.message);
  }
  if (turn !== latest) return;
  if (!history.state) history.replaceState(`${performance.timeOrigin}/${turn}`, "");
  scrolled.set(entry, scrollY);
  entry = history.state;
  const main = h("main", { tabindex: -1 }, [content]);
  document.body.classList.remove("loading");
  document.body.replaceChildren(menu(section, me), main, ...document.querySelectorAll("#notice"));
  main.focus({ preventScroll: true });
  scrollTo(0, scrolled.get(entry) ?? 0);
  document.querySelector("[data-show]")?.scrollIntoView({ block: "center" });
}

addEventListener("hashchange", show);
show();
