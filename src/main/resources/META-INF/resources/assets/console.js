// Posts with the CSRF token, shows each answer, and keeps the parts marked data-live up to date.
"use strict";

const POLL_MILLIS = 3000;
const SILENCE_MILLIS = 15000;
const TOAST_MILLIS = 10000;
const byId = (id) => document.getElementById(id);
const shown = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.outerHTML]));
let toastTimer;
let posting = false;
let refreshes = 0;
let reasonGiven = null;

function say(text, failed) {
  const toast = byId("toast");
  toast.textContent = text;
  toast.className = failed ? "failed" : "";
  toast.hidden = !text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.hidden = true), failed ? 3 * TOAST_MILLIS : TOAST_MILLIS);
}

// The state is "live", "ended" or "unreachable". A page that is not live says so, and shows no green badge.
function connection(state, cause = "Fallow cannot be reached") {
  byId("trouble").textContent = cause.replace(/\.?$/, ".");
  document.body.dataset.connection = state;
  byId("ended").hidden = state !== "ended";
  byId("unreachable").hidden = state !== "unreachable";
  byId("last-heard").textContent = byId("clock").textContent;
  byId("sign-in-again").href = `/sign-in?next=${encodeURIComponent(location.pathname + location.search)}`;
}

// A control is known by what it does. Its position could pass to another resource's button.
const meaning = (control) =>
  [control.tagName, control.closest("[data-scope]")?.dataset.scope, ...["name", "value", "href", "hx-post", "hx-vals", "data-key"].map((name) => control.getAttribute(name))].join();
const controls = (within) => [...within.querySelectorAll("a, button, input, select, summary")];

// What the person has ticked, typed or opened stays, and so does the keyboard's place.
function replace(old, part) {
  const before = new Map(controls(old).map((control) => [meaning(control), control]));
  const focused = old.contains(document.activeElement) ? meaning(document.activeElement) : null;
  shown.set(part.id, part.outerHTML);
  old.replaceWith(part);
  htmx.process(part);
  for (const control of controls(part)) {
    const earlier = before.get(meaning(control));
    if (earlier?.matches("[type=checkbox]")) control.checked = earlier.checked;
    else if (earlier?.matches("select, input:not([type=hidden])")) control.value = earlier.value;
    else if (earlier?.matches("summary")) control.parentElement.open = earlier.parentElement.open;
  }
  if (focused) {
    part.tabIndex = -1;
    (controls(part).find((control) => meaning(control) === focused) ?? part).focus({ preventScroll: true });
  }
  part.dispatchEvent(new Event("replaced", { bubbles: true }));
}

// A refused page would be refused again, which would look like a lost connection.
async function refresh(address = document.querySelector("[data-refused]") ? "/banners" : location.href) {
  const turn = ++refreshes;
  const reply = await fetch(address, { headers: { "HX-Request": "true" }, signal: AbortSignal.timeout(SILENCE_MILLIS) }).catch(() => null);
  const text = reply?.ok ? await reply.text().catch(() => null) : null;
  // Fallow may answer, and refuse: an approver loses sight of a resource once their finding has closed.
  const problem = reply && !reply.ok ? await reply.json().catch(() => null) : null;
  if (turn !== refreshes) return;
  connection(reply?.status === 401 ? "ended" : text === null ? "unreachable" : "live", problem?.detail);
  for (const part of new DOMParser().parseFromString(text ?? "", "text/html").querySelectorAll("[data-live]")) {
    if (byId(part.id) && shown.get(part.id) !== part.outerHTML) replace(byId(part.id), part);
  }
}

// Nothing moves under a pointer that is about to press a button, or under a field that is being filled in.
async function poll() {
  const busy = document.querySelector("main [data-live] :is(button:hover, select:focus, input:not([type=checkbox]):focus), dialog[open]");
  if (!document.hidden && !posting) await refresh(document.querySelector("[data-poll]") && !busy ? location.href : "/banners");
  setTimeout(poll, POLL_MILLIS);
}

// A button, or a row that is ticked for it, may ask first. data-reason also asks why, and the question repeats each data-repeat field.
document.addEventListener("htmx:confirm", (event) => {
  const { elt, verb, issueRequest } = event.detail;
  if (verb !== "post") return;
  if (elt.form?.querySelector("[required]")?.reportValidity() === false) return event.preventDefault();
  const ticked = elt.matches("[data-confirm-ticked]") ? [...elt.form.querySelectorAll(":checked")] : [];
  const questions = [elt, ...ticked].map((one) => one.dataset.confirm).filter(Boolean);
  if (posting || questions.length) event.preventDefault();
  if (posting || !questions.length) return;
  const dialog = byId("question");
  const reason = byId("question-reason");
  const typed = [...(elt.form?.querySelectorAll("[data-repeat]") ?? [])].map((field) => `${field.dataset.repeat}: ${field.value.trim() || field.placeholder}`);
  byId("question-text").textContent = [...questions, ...typed].join("\n");
  byId("question-yes").textContent = elt.dataset.yes ?? "Go ahead";
  byId("question-yes").classList.toggle("danger", "danger" in elt.dataset);
  reason.required = "reason" in elt.dataset;
  reason.parentElement.hidden = !reason.required;
  reason.value = dialog.returnValue = "";
  dialog.onclose = () => {
    if (dialog.returnValue !== "yes") return;
    if (!elt.isConnected) return say("The page has changed. Look at it again.", true);
    reasonGiven = reason.required ? reason.value : null;
    issueRequest(true);
  };
  dialog.showModal();
});

byId("question-no").addEventListener("click", () => byId("question").close());

document.addEventListener("htmx:configRequest", (event) => {
  event.detail.headers["X-CSRF-Token"] = document.querySelector("meta[name=csrf]").content;
  if (reasonGiven !== null) event.detail.parameters.reason = reasonGiven;
  reasonGiven = null;
});

document.addEventListener("htmx:beforeSend", (event) => (posting ||= event.detail.requestConfig.verb === "post"));

// An answer is text, and is never put into the page as markup.
document.addEventListener("htmx:beforeSwap", async (event) => {
  const { xhr, requestConfig } = event.detail;
  const posted = requestConfig.verb === "post";
  if (posted) event.detail.shouldSwap = false;
  if (xhr.status === 401) {
    connection("ended");
    say("Your session has ended, so nothing was changed.", true);
  } else if (xhr.status >= 400) {
    const isProblem = xhr.getResponseHeader("Content-Type")?.includes("json");
    say(isProblem ? JSON.parse(xhr.responseText).detail : `The request failed: HTTP ${xhr.status}`, true);
  } else if (requestConfig.path === "/sign-out") {
    return location.assign(xhr.responseText);
  } else if (posted) {
    say(xhr.responseText, xhr.status === 207);
    // A policy or reason left in the closed "Keep until" would apply, unseen, to the next snooze.
    requestConfig.elt.form?.reset();
    requestConfig.elt.closest("details")?.removeAttribute("open");
  }
  if (posted) await refresh().finally(() => (posting = false));
});

for (const name of ["htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(name, () => {
    posting = false;
    connection("unreachable");
    say("Fallow cannot be reached. Check whether the request arrived before you repeat it.", true);
  });
}

// The second click of a double click could land on whatever has taken the button's place.
for (const name of ["mousedown", "click"]) {
  document.addEventListener(name, (event) => {
    if (event.detail > 1 && event.target.closest("button")) {
      event.preventDefault();
      event.stopPropagation();
    }
  }, true);
}

// Enter in a field must not submit a form whose buttons each mean something else.
document.addEventListener("submit", (event) => event.target.matches("[action], [method=dialog]") || event.preventDefault());

document.addEventListener("change", (event) => {
  const { form } = event.target;
  if (event.target.matches("[data-all]")) {
    form.querySelectorAll("[type=checkbox][name=ids]").forEach((box) => (box.checked = event.target.checked));
  }
});



// A page that Back brings out of the browser's memory may belong to a session that has ended.
addEventListener("pageshow", (event) => event.persisted && location.reload());

const zone = `fallow-zone=${encodeURIComponent(Intl.DateTimeFormat().resolvedOptions().timeZone)}`;
if (!document.cookie.split("; ").includes(zone)) {
  document.cookie = `${zone}; path=/; max-age=31536000; samesite=lax`;
  refresh();
}
setTimeout(poll, POLL_MILLIS);
