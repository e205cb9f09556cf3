// Keeps a seat's page up to date. The page is plain forms, and works without this.
"use strict";

const POLL_MILLISECONDS = 500;
const main = () => document.querySelector("main");

// One request at a time, so that a slow answer never replaces a newer one.
let queue = Promise.resolve();
const inTurn = (task) => (queue = queue.then(task).then(() => connected(true), () => connected(false)));

function connected(is) {
  document.getElementById("connection").hidden = is;
}

async function show(response) {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.querySelector("main");
  if (!fresh) throw new Error("not a page of this game");
  main().replaceWith(fresh);
  document.title = page.title;
}

async function refresh() {
  const headers = { Accept: "text/html", "If-None-Match": main().dataset.tag };
  const response = await fetch(location.pathname, { headers });
  if (response.status !== 304) await show(response);
}

async function play(address) {
  const response = await fetch(address, { method: "POST", headers: { Accept: "text/html" } });
  // 410: a second click, or another tab, has played this turn already.
  await (response.status === 410 ? refresh() : show(response));
}

async function poll() {
  if (!main().hasAttribute("data-live")) return;
  await inTurn(refresh);
  setTimeout(poll, POLL_MILLISECONDS);
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const address = event.submitter.formAction;
  inTurn(() => play(address));
});

document.addEventListener("click", async ({ target }) => {
  if (!target.dataset.copies) return;
  const link = document.getElementById(target.dataset.copies);
  link.select();
  try {
    await navigator.clipboard.writeText(link.value);
    target.textContent = "Copied";
  } catch {
    // Pages served over plain HTTP from another machine have no clipboard.
    target.textContent = "Ctrl+C";
  }
});

poll();
