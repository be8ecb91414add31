// Only their own addresses load the build that has the Live and Myths pages.
const [path, ...query] = location.hash.split("?");
const page = path.split(/[#/]/).find(Boolean);
const full = page === "live" || page === "myths" || new URLSearchParams(query.join("?")).has("myth");
const build = full ? "full" : "app";
const meta = /** @type {HTMLMetaElement} */ (document.querySelector("meta[name=wasm-suffix]"));

/** @returns {Promise<Response>} */
async function fetchWasm() {
  const response = await fetch(build + meta.content);
  if (!meta.content.endsWith(".gz")) return response;
  // An exported site holds the wasm gzipped, as a plain file host would not compress it.
  const wasm = response.body?.pipeThrough(new DecompressionStream("gzip"));
  return new Response(wasm, { headers: { "content-type": "application/wasm" } });
}

const [{ default: init }, wasm] = await Promise.all([import(`./${build}.js`), fetchWasm()]);
await init({ module_or_path: wasm });

export {};
