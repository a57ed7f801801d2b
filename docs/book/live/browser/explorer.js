// The controls, the address, and the talk with worker.js. Text is only ever set as text.

import { drawEntropies, drawIntervals, drawSimplex } from "./draw.js";

const SETTINGS = ["counts", "s", "epsilon"];
const ADDRESS_DELAY = 200; // ms; browsers limit how often a page may change its address

const root = document.querySelector(".live");
const part = (name) => root.querySelector(`[data-part="${name}"]`);
const controls = part("controls").elements;

const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
let view; // the last that Python gave
let isAsking = false;
let hasChanged = false;
let addressTimer;

function settings() {
  return Object.fromEntries(SETTINGS.map((name) => [name, controls[name].value]));
}

function setControls(values) {
  for (const name of SETTINGS) {
    controls[name].value = values[name] ?? controls[name].value;
  }
  moveSliders();
}

function moveSliders() {
  for (const slider of root.querySelectorAll("[type=range]")) {
    slider.value = controls[slider.dataset.sets].value;
  }
}

// On arrival, and after Back or Forward. What the address leaves out takes its default.
function showAddress() {
  clearTimeout(addressTimer);
  part("controls").reset();
  const query = new URLSearchParams(location.search);
  setControls(Object.fromEntries(query));
  controls.zoom.checked = query.has("zoom");
  ask();
}

function writeAddress() {
  const query = new URLSearchParams(settings());
  if (controls.zoom.checked) query.set("zoom", "1");
  history.replaceState(null, "", `?${query}`.replaceAll("%2C", ",")); // easier to read
}

// One question at a time, so that a dragged slider builds no queue.
function ask() {
  hasChanged = isAsking;
  if (isAsking) return;
  isAsking = true;
  root.ariaBusy = "true";
  worker.postMessage(settings());
}

function changed() {
  ask();
  clearTimeout(addressTimer);
  addressTimer = setTimeout(writeAddress, ADDRESS_DELAY);
}

function receive({ data }) {
  if (data.failure) return fail(data.failure);
  view = data.view;
  root.dataset.state = view.error ? "error" : "ready";
  part("status").textContent = view.error ?? "";
  show();
  isAsking = false;
  if (hasChanged) ask();
  else root.ariaBusy = "false";
}

function fail(cause) {
  root.dataset.state = "failed";
  root.ariaBusy = "false";
  part("status").textContent =
    `The explorer could not run, so here is a picture of it (${cause.trim().split("\n").pop()}).`;
}

function show() {
  if (root.dataset.state !== "ready") return;
  showNumbers();
  part("zoom").hidden = part("contours").hidden = !view.simplex;
  if (view.simplex) {
    drawSimplex(part("sets"), controls.zoom.checked ? view.simplex.zoomed : view.simplex.whole);
  } else {
    drawIntervals(part("sets"), view);
  }
  drawEntropies(part("entropies"), view);
}

function showNumbers() {
  part("N").textContent = view.N;
  part("K").textContent = view.K;
  showValue(part("entropy"), view.entropy);
  showValue(part("low"), view.interval[0]);
  showValue(part("high"), view.interval[1]);
  view.models.forEach((model, i) => {
    for (const cell of part("models").rows[i].querySelectorAll("td")) {
      showValue(cell, model[cell.dataset.column]);
    }
  });
  part("erratum").hidden = !view.models.some((model) => model.equivalent_s.printed);
}

function showValue(element, { text, where, printed, agrees }) {
  element.textContent = text;
  if (!printed) return;
  const note = document.createElement("small");
  note.className = agrees ? "agrees" : "differs";
  note.textContent = `${where}: ${printed}\u00a0${agrees ? "✓" : "✗"}`;
  element.append(" ", note);
}

root.addEventListener("input", ({ target }) => {
  if (target.type === "range") controls[target.dataset.sets].value = target.value;
  else moveSliders();
  changed();
});
part("controls").addEventListener("submit", (event) => event.preventDefault());
for (const button of root.querySelectorAll("button[data-counts]")) {
  button.addEventListener("click", () => {
    setControls(button.dataset);
    changed();
  });
}
addEventListener("resize", show);
addEventListener("popstate", showAddress);

root.dataset.state = "loading";
worker.addEventListener("message", receive);
worker.addEventListener("error", (event) => fail(event.message ?? "a script did not load"));
showAddress();
