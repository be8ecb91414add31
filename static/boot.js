// The Live page is large, so only its own address loads the build that has it.
const page = location.hash.split(/[#/?]/).find(Boolean);
const build = page === "live" ? "live" : "app";
const suffix = document.querySelector("meta[name=wasm-suffix]").content;

let [{ default: init }, wasm] = await Promise.all([import(`./${build}.js`), fetch(build + suffix)]);
// An exported site holds the wasm gzipped, as a plain file host would not compress it.
if (suffix.endsWith(".gz")) {
  const bytes = wasm.body.pipeThrough(new DecompressionStream("gzip"));
  wasm = new Response(bytes, { headers: { "content-type": "application/wasm" } });
}
await init({ module_or_path: wasm });
