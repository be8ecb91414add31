// Starts the `app` build, and replaces it with `full` on the way to the Live and Myths pages.
const exported = !document.querySelector("meta[name=served-by]");
const loading = /** @type {HTMLElement} */ (document.getElementById("loading"));

/** @returns {boolean} */
function needsFull() {
  const [path, ...query] = location.hash.split("?");
  const page = path.split(/[#/]/).find(Boolean);
  return page === "live" || page === "myths" || new URLSearchParams(query.join("?")).has("myth");
}

/**
 * @param {string} build
 * @returns {Promise<Response>}
 */
async function fetchWasm(build) {
  if (!exported) return fetch(`${build}.wasm`);
  // An exported site holds the wasm gzipped, as a plain file host would not compress it.
  const response = await fetch(`${build}.wasm.gz`);
  const wasm = response.body?.pipeThrough(new DecompressionStream("gzip"));
  return new Response(wasm, { headers: { "content-type": "application/wasm" } });
}

/**
 * @param {string} build
 * @returns {Promise<{ stop(): void }>}
 */
async function start(build) {
  const [module, wasm] = await Promise.all([import(`./${build}.js`), fetchWasm(build)]);
  await module.default({ module_or_path: wasm });
  return new module.Running();
}

/** @returns {Promise<void>} */
async function startSmall() {
  const app = await start("app");
  const listening = new AbortController();
  const options = { signal: listening.signal };
  const upgrade = async () => {
    listening.abort();
    app.stop();
    document.body.append(loading);
    await start("full");
  };
  addEventListener("hashchange", () => needsFull() && upgrade(), options);
  // Only `full` reads logs. A reload would lose the files, so they are dropped on it again.
  for (const name of /** @type {const} */ (["dragover", "drop"])) {
    addEventListener(name, async (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (name === "dragover") return;
      const dataTransfer = new DataTransfer();
      for (const file of event.dataTransfer.files) dataTransfer.items.add(file);
      await upgrade();
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }, options);
  }
  if (needsFull()) await upgrade();
}

await (needsFull() ? start("full") : startSmall());

export {};
