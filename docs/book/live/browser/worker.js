// Runs Python beside the page, so that the page never freezes. It answers each set of settings.

import { loadPyodide } from "./pyodide.mjs";

const fail = (error) => postMessage({ failure: String(error) });

// If its WebAssembly does not load, Pyodide only logs that, and waits for ever.
const { instantiateStreaming } = WebAssembly;
WebAssembly.instantiateStreaming = (...args) => instantiateStreaming(...args).catch(fail);

async function download(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name} is missing`);
  return response.arrayBuffer();
}

async function start() {
  const [python, numpy, epigap] = await Promise.all([
    loadPyodide(),
    download("numpy.whl"),
    download("epigap.zip"),
  ]);
  python.unpackArchive(numpy, "wheel");
  python.unpackArchive(epigap, "zip");
  return python.pyimport("explorer.view").answer;
}

const started = start();

onmessage = ({ data: { counts, s, epsilon } }) =>
  started
    .then((answer) => postMessage({ view: JSON.parse(answer(counts, s, epsilon)) }))
    .catch(fail);
