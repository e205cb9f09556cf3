// Keeps a seat's page up to date. The page is plain forms, and works without this.
"use strict";

const POLL_MILLISECONDS = 500;
const WARN_MILLISECONDS = 1500;
const RETRY_MILLISECONDS = 8000;
const main = () => document.querySelector("main");
const notice = document.getElementById("connection");

// The button of the move that the server has yet to answer.
let chosen = null;
// Ends the present request or pause, so that a move never waits behind a poll.
let interrupt = () => {};

// After the end it only listens for a rematch, and the last board should stay in peace.
const resting = () => !chosen && main().hasAttribute("data-over");

function warn() {
  if (resting()) return;
  const text = chosen
    ? `No answer yet. Still trying to send “${chosen.dataset.label}”…`
    : "The server is not answering. Still trying…";
  // A screen reader would read it out again.
  if (notice.textContent !== text) notice.textContent = text;
  notice.hidden = false;
}

// Behind a proxy, the server may not know the address at which people reach it.
function addressInvitations() {
  for (const link of document.querySelectorAll(".invitation input")) {
    link.value = location.origin + link.value.slice(link.value.lastIndexOf("/invitations/"));
  }
}

function replaceMain(fresh) {
  const focused = main().contains(document.activeElement) && document.activeElement;
  main().replaceWith(fresh);
  addressInvitations();
  if (focused) {
    const places = [...fresh.querySelectorAll("[data-place]")];
    const same = places.find((each) => each.dataset.place === focused.dataset.place);
    // One Enter too many must not play a move that nobody chose, or that has become useless.
    const kept = same && (focused.matches(".idle") || !same.matches(".idle"));
    (kept ? same : fresh.querySelector("h1")).focus({ preventScroll: true });
  }
  const news = fresh.querySelectorAll("h1, h1 + p, .notes p, .story p");
  document.getElementById("spoken").textContent = [...news].map((each) => each.innerText).join(" ");
}

async function show(response) {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.querySelector("main.game, main.refusal");
  if (!fresh) throw new Error("not a page of this game");
  replaceMain(fresh);
  document.title = page.title;
}

async function refresh(signal) {
  const headers = { Accept: "text/html", "If-None-Match": main().dataset.tag };
  const response = await fetch(location.pathname, { headers, signal });
  if (response.status >= 400 && response.status < 500 && resting()) delete main().dataset.live;
  else if (response.status !== 304) await show(response);
}

// A move's address works once, so sending it again can never play twice.
async function play(signal) {
  const headers = { Accept: "text/html" };
  const response = await fetch(chosen.formAction, { method: "POST", headers, signal });
  // An earlier try, another tab or another player has got there first.
  await ([409, 410].includes(response.status) ? refresh(signal) : show(response));
  chosen = null;
}

async function exchange() {
  const request = new AbortController();
  const sending = chosen;
  interrupt = () => request.abort();
  const timers = [setTimeout(warn, WARN_MILLISECONDS), setTimeout(interrupt, RETRY_MILLISECONDS)];
  try {
    await (sending ? play : refresh)(request.signal);
    notice.hidden = true;
  } catch {
    if (chosen === sending) warn();
  }
  timers.forEach(clearTimeout);
  if (chosen && !sending) return;
  await new Promise((resume) => {
    interrupt = resume;
    setTimeout(resume, POLL_MILLISECONDS);
  });
}

// One request at a time, so that a slow answer never replaces a newer one.
async function keepUp() {
  while (main().hasAttribute("data-live")) await exchange();
}

document.addEventListener("submit", (event) => {
  if (!main().hasAttribute("data-live")) return;
  event.preventDefault();
  if (chosen) return;
  chosen = event.submitter;
  chosen.classList.add("chosen");
  interrupt();
});

document.addEventListener("click", async ({ target }) => {
  if (!target.dataset.copies) return;
  const link = document.getElementById(target.dataset.copies);
  link.select();
  let copied = true;
  try {
    await navigator.clipboard.writeText(link.value);
  } catch {
    // Pages served over plain HTTP from another machine have only the older way.
    copied = document.execCommand("copy");
  }
  if (copied) target.textContent = "Copied";
  else target.nextElementSibling.textContent = "The link is selected. Copy it from its menu.";
});

document.getElementById("unscripted").remove();
addressInvitations();
keepUp();
