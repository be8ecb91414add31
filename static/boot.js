// Only their own addresses load the build that has the Live and Myths pages.
const [, path, query] = location.hash.match(/([^?]*)\??(.*)/);
const page = path.split(/[#/]/).find(Boolean);
const full = ["live", "myths"].includes(page) || new URLSearchParams(query).has("myth");
const build = full ? "full" : "app";
const suffix = document.querySelector("meta[name=wasm-suffix]").content;

let [{ default: init }, wasm] = await Promise.all([import(`./${build}.js`), fetch(build + suffix)]);
// An exported site holds the wasm gzipped, as a plain file host would not compress it.
if (suffix.endsWith(".gz")) {
  const bytes = wasm.body.pipeThrough(new DecompressionStream("gzip"));
  wasm = new Response(bytes, { headers: { "content-type": "application/wasm" } });
}
await init({ module_or_path: wasm });
