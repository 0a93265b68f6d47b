// Compresses a file in place with Brotli. cookbook/site/assets/packs.py sends the request.
import { readFileSync, writeFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { brotliCompressSync, constants } from "node:zlib";

const { path, quality } = await json(process.stdin);
const params = {
  [constants.BROTLI_PARAM_QUALITY]: quality,
  [constants.BROTLI_PARAM_LGWIN]: constants.BROTLI_MAX_WINDOW_BITS,
};
writeFileSync(path, brotliCompressSync(readFileSync(path), { params }));
