// Makes a double click, a double tap or a held key one press. Otherwise the second half would land
// on whatever the first half had brought up, such as a move of the next turn.
"use strict";

const DOUBLE_MILLISECONDS = 500;
const DOUBLE_PIXELS = 30;
let lastPress = null;

function repeatsLastPress(click) {
  // The system's own count follows the user's settings, but keys and some touch screens give none.
  if (click.detail === 2) return true;
  if (!lastPress || click.timeStamp - lastPress.time > DOUBLE_MILLISECONDS) return false;
  return Math.hypot(click.clientX - lastPress.x, click.clientY - lastPress.y) < DOUBLE_PIXELS;
}

document.addEventListener("click", (click) => {
  if (!click.target.closest("button, a")) return;
  if (repeatsLastPress(click)) click.preventDefault();
  else lastPress = { time: click.timeStamp, x: click.clientX, y: click.clientY };
});

document.addEventListener("keydown", (key) => {
  if (key.repeat && key.key === "Enter") key.preventDefault();
});
