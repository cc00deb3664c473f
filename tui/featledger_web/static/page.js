// Keeps the page current from the server's stream, runs its clocks, and posts its forms.

const byId = (id) => document.getElementById(id);
const connection = byId("connection");
const SILENCE_MS = 2.5 * 1000 * connection.dataset.ping;
const RETRY_MS = 1000;
const TOAST_MS = 5000;

// Storage belongs to one origin, port included. A cookie would also go to the project's own dev server.
const linked = "admitted" in connection.dataset && new URLSearchParams(location.search).get("token");
let token = () => localStorage.getItem("token");
try {
  if (linked) localStorage.setItem("token", linked);
  if (token()) history.replaceState(history.state, "", location.pathname);
} catch {
  token = () => linked; // storage is forbidden, so the token stays in the address
}

function ask(url, options) {
  return fetch(url, { ...options, cache: "no-store", headers: { Authorization: `Bearer ${token()}` } });
}

async function messageOf(reply) {
  const isJson = reply.headers.get("Content-Type")?.includes("json");
  return (isJson && (await reply.json()).message) || `The server answered ${reply.status}.`;
}

// Changes `old` in place until its children match those of `fresh`. A node that stays keeps its focus,
// its scroll position and its half-typed text.
function morph(old, fresh) {
  const wanted = new Set([...fresh.children].map((each) => each.id));
  for (const each of [...old.children]) if (each.id && !wanted.has(each.id)) each.remove();
  let at = old.firstChild;
  for (const node of [...fresh.childNodes]) {
    let twin = at;
    if (node.id) {
      while (twin && twin.id !== node.id) twin = twin.nextSibling;
      while (twin && at !== twin) {
        const passed = at;
        at = at.nextSibling;
        if (passed.id) old.append(passed);
        else passed.remove();
      }
    }
    if (!twin || twin.nodeName !== node.nodeName || twin.id !== node.id) {
      old.insertBefore(node, at);
      continue;
    }
    at = twin.nextSibling;
    if (!twin.isEqualNode(node)) update(twin, node);
  }
  while (at) {
    const passed = at;
    at = at.nextSibling;
    passed.remove();
  }
}

function update(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || name === "disabled" || value === old.getAttribute(name)) continue; // ours
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  morph(old, fresh);
}

const shown = new Map();

function show({ title, regions }) {
  document.title = title;
  for (const [name, pieces] of Object.entries(regions)) {
    const lines = shown.get(name)?.split("\n");
    const html = pieces.flatMap((piece) => (Array.isArray(piece) ? lines.slice(...piece) : piece)).join("\n");
    if (shown.get(name) === html) continue;
    shown.set(name, html);
    const template = document.createElement("template");
    template.innerHTML = html;
    morph(byId(name), template.content);
  }
  tick();
  if (left) {
    for (const id of left.unfolded) byId(id)?.setAttribute("open", "");
    scrollTo(0, left.top);
    left = null;
  }
}

// A page arrives empty, so the browser cannot go back to the place where the person left it.
let left = history.state;
document.addEventListener("click", (event) => {
  if (!event.target.closest("a")) return;
  const unfolded = [...document.querySelectorAll("details[open]")].map((each) => each.id);
  history.replaceState({ top: scrollY, unfolded }, "");
});

function ago(seconds) {
  for (const [unit, size] of [["d", 86400], ["h", 3600], ["min", 60]]) {
    if (seconds >= size) return `${Math.floor(seconds / size)} ${unit} ago`;
  }
  return "just now";
}

function stopwatch(seconds) {
  const two = (number) => String(Math.floor(number)).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`}:${two(seconds % 60)}`;
}

function tick() {
  const since = (moment) => Math.max(0, Date.now() / 1000 - moment);
  for (const each of document.querySelectorAll("time")) {
    const text = each.dataset.ago ? ago(since(each.dataset.ago)) : stopwatch(since(each.dataset.since));
    if (each.textContent !== text) each.textContent = text;
  }
}

let stream, timer;
let heard;

function setLost(why) {
  document.body.classList.toggle("offline", Boolean(why));
  connection.className = `pill ${why ? "bad" : "busy"}`;
  connection.textContent = why ? "Offline" : "Live";
  byId("lost").hidden = !why;
  if (byId("lost").textContent !== why) byId("lost").textContent = why;
}

function after(milliseconds, action) {
  clearTimeout(timer);
  timer = setTimeout(action, milliseconds);
}

function hear() {
  heard = new Date();
  byId("locked").hidden = true;
  setLost("");
  after(SILENCE_MS, lose); // a phone that changes networks gets no error, only silence
}

function hangUp() {
  clearTimeout(timer);
  stream?.abort();
}

function lose(why = "Trying again…") {
  hangUp();
  const time = heard?.toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });
  setLost(`${time ? `Connection lost. This is how it stood at ${time}.` : "Not connected."} ${why}`);
  after(RETRY_MS, connect);
}

function lock() {
  hangUp();
  setLost("");
  document.title = "This page needs its link";
  byId("locked").hidden = false;
}

// Reads server-sent events, which EventSource cannot ask for with a header.
async function follow(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
    const events = (rest + chunk.value).split("\n\n");
    rest = events.pop();
    for (const event of events) if (event.startsWith("data: ")) show(JSON.parse(event.slice(6)));
    if (events.length) hear();
    else after(SILENCE_MS, lose);
  }
}

async function connect() {
  hangUp();
  const { signal } = (stream = new AbortController());
  after(SILENCE_MS, lose);
  let why;
  try {
    const reply = await ask(`/events?view=${encodeURIComponent(location.pathname)}`, { signal });
    if (reply.status === 401) return lock();
    if (reply.status === 404 && location.pathname !== "/") return location.replace("/");
    if (reply.ok) await follow(reply.body);
    else why = await messageOf(reply);
  } catch (error) {
    if (!signal.aborted) console.warn(error);
  }
  if (!signal.aborted) lose(why);
}

// A browser allows six connections to a host, so a tab that nobody sees gives its own back.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) return connect();
  hangUp();
  connection.className = "pill dim";
  connection.textContent = "Connecting";
});

let toastTimer;

function toast(text, isGood) {
  Object.assign(byId("toast"), { textContent: text, className: isGood ? "" : "bad", hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), TOAST_MS * (isGood ? 1 : 3));
}

async function post(form) {
  const reply = await ask(form.action, {
    method: "POST",
    body: new URLSearchParams(new FormData(form)),
    signal: AbortSignal.timeout(SILENCE_MS),
  });
  toast(await messageOf(reply), reply.ok);
  if (reply.ok) form.reset();
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const button = form.querySelector("button");
  if (button.disabled || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  button.disabled = true;
  await post(form).catch(() => toast("The server did not answer. Your text is still here.", false));
  button.disabled = false;
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});

setInterval(tick, 1000);
tick();
if (!document.hidden) connect();
