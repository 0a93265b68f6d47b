// Bundles the worker, the scripts and the stylesheet, and prints their hashed names.
// cookbook/site/assets sends the request: where to write, and the manifest of the Python runtime.
import { basename, dirname } from "node:path";
import { json } from "node:stream/consumers";
import { build } from "esbuild";
import { guestSheet, siteSheet } from "./styles.mjs";

const { outdir, runtime, edition } = await json(process.stdin);

// Everything is written to one folder, so `import.meta.url` means the same in every chunk.
async function bundle(options) {
  const { metafile } = await build({
    outdir,
    bundle: true,
    minify: true,
    metafile: true,
    format: "esm",
    target: ["es2022", "chrome112", "firefox114", "safari16.4"],
    preserveSymlinks: true,
    entryNames: "[name]-[hash]",
    chunkNames: "[name]-[hash]",
    legalComments: "none", // licences.txt has them in full
    logLevel: "error",
    ...options,
  }).catch(() => process.exit(1));
  return metafile.outputs;
}

const outputOf = (outputs, source) =>
  Object.keys(outputs).find((path) => outputs[path].entryPoint === source);

function importedAtOnce(outputs, path) {
  const direct = outputs[path].imports.filter(({ kind }) => kind === "import-statement");
  return direct.flatMap((chunk) => [chunk.path, ...importedAtOnce(outputs, chunk.path)]);
}

async function styles(name, contents) {
  const outputs = await bundle({
    stdin: { contents, loader: "css", resolveDir: "node_modules/katex/dist" },
    entryNames: `${name}-[hash]`,
    assetNames: "media/[name]-[hash]",
    loader: { ".woff2": "file" },
  });
  return basename(Object.keys(outputs).find((path) => path.endsWith(".css")));
}

async function inline(source, define) {
  const options = { entryPoints: [source], bundle: true, minify: true, write: false, define };
  return (await build(options)).outputFiles[0].text.trim();
}

async function scripts() {
  const worker = "src/runtime/worker.ts";
  const workerOutputs = await bundle({
    entryPoints: [worker],
    external: ["node:*", "ws"],
    alias: { "brotli.wasm": "brotli-dec-wasm/web/bg.wasm" },
    loader: { ".wasm": "file" },
    define: { MANIFEST: JSON.stringify(runtime) },
  });
  const define = {
    WORKER: JSON.stringify(basename(outputOf(workerOutputs, worker))),
    EDITION: JSON.stringify(edition),
  };
  const [main, client] = ["src/main.ts", "src/runtime/client.ts"];
  const outputs = await bundle({ entryPoints: [main, client], splitting: true, define });
  const preloads = new Set(importedAtOnce(outputs, outputOf(outputs, main)));
  return {
    script: basename(outputOf(outputs, main)),
    client: basename(outputOf(outputs, client)),
    starter: await inline("src/runtime/starter.ts", define),
    theme: await inline("src/shell/theme.ts"),
    search: await inline("src/shell/search.ts"),
    preloads: [...preloads].map((path) => basename(path)),
  };
}

const serviceWorker = () =>
  bundle({
    entryPoints: ["src/runtime/service-worker.ts"],
    outdir: dirname(outdir),
    entryNames: "[name]",
    format: "iife",
  });

const [stylesheet, guest_stylesheet, script] = await Promise.all([
  styles("site", siteSheet()),
  styles("card", guestSheet()),
  scripts(),
  serviceWorker(),
]);
console.log(JSON.stringify({ stylesheet, guest_stylesheet, ...script }));
