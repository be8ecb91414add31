import init from "./app.js";

const url = document.getElementById("wasm").href;
let response = await fetch(url);
// An exported site holds the wasm gzipped, as a plain file host would not compress it.
if (url.endsWith(".gz")) {
  const wasm = response.body.pipeThrough(new DecompressionStream("gzip"));
  response = new Response(wasm, { headers: { "content-type": "application/wasm" } });
}
await init({ module_or_path: response });
