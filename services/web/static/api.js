// Calls to the API. The key lasts as long as the browser's tab.

export const session = {
  get key() { return sessionStorage.getItem("key"); },
  get user() { return sessionStorage.getItem("user") ?? ""; },
  open(key, user) { sessionStorage.setItem("key", key); sessionStorage.setItem("user", user); },
  close() { sessionStorage.clear(); },
};

export function queryString(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "" && value !== false);
  return new URLSearchParams(given.flatMap(([name, value]) => [value].flat().map((one) => [name, one]))).toString();
}

async function request(method, path, parameters = {}, body) {
  const headers = { Authorization: `Bearer ${session.key}`, "Edgeproof-User": encodeURIComponent(session.user) };
  if (body !== undefined && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(`v1${path}?${queryString(parameters)}`, { method, headers, body }).catch(() => {
    throw new Error("The server cannot be reached. Try again when it is back.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw Object.assign(new Error(problem.detail ?? `HTTP ${response.status}`), { status: response.status });
}

export const get = async (path, parameters) => (await request("GET", path, parameters)).json();
export const post = async (path, body, parameters) => (await request("POST", path, parameters, body)).json();
/** As `post`, but each number stays as it was written, since JavaScript would round a large one. `JSON.stringify` gives it back. */
export async function postExactly(path, body) {
  const exact = (_, value, context) => (typeof value === "number" && context ? JSON.rawJSON(context.source) : value);
  return JSON.parse(await (await request("POST", path, {}, body)).text(), exact);
}

export const remove = async (path) => (await request("DELETE", path)).json();
export const picture = async (path, parameters) => URL.createObjectURL(await (await request("GET", path, parameters)).blob());

export async function save(name, path, parameters) {
  Object.assign(document.createElement("a"), { href: await picture(path, parameters), download: name }).click();
}

export function upload(path, files, parameters) {
  const form = new FormData();
  for (const file of files) form.append("files", file);
  return post(path, files.length ? form : undefined, parameters);
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const isRunning = (job) => ["receiving", "running"].includes(job.state);

/** The job once it is no longer running, or with `stored`, once its input is in the graph. */
export async function finished(job, stored = false, progress = () => {}) {
  while (isRunning(job) && !(stored && job.stored)) {
    await pause(300);
    progress((job = await get(`/jobs/${job.id}`)));
  }
  return job;
}
