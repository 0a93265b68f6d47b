/** Reads what the reader chose or dropped. Nothing here leaves the browser. */
import { runtime } from "../runtime/client";

export interface Table {
  name: string;
  data: Uint8Array<ArrayBuffer>;
}

/** A file, and its path from the folder that was chosen, if one was. */
export type Found = [path: string, file: File];

const MAX_BYTES = 200_000_000;

export function chosen(input: HTMLInputElement): Found[] {
  const files = [...(input.files ?? [])];
  input.value = "";
  return files.map((file) => [file.webkitRelativePath || file.name, file]);
}

export async function dropped(transfer: DataTransfer): Promise<Found[]> {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry());
  if (!entries.some((entry) => entry?.isDirectory)) {
    return [...transfer.files].map((file) => [file.name, file]);
  }
  return (await Promise.all(entries.map(below))).flat();
}

async function below(entry: FileSystemEntry | null): Promise<Found[]> {
  if (!entry) return [];
  const path = entry.fullPath.slice(1);
  if (entry.name.startsWith(".")) return path.includes("/") ? [[path, new File([], path)]] : [];
  if (entry.isFile) {
    const file = await new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends));
    return [[path, file]];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Found[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (!batch.length) return found;
    found.push(...(await Promise.all(batch.map(below))).flat());
  }
}

/** Every file. Those that cannot be tables are only named, so that the account can list them. */
export async function read(found: Found[]): Promise<Table[]> {
  const paths = found.map(([path]) => path);
  const wanted = await runtime.call<string[]>("cookbook.fitting.page:tables_among", { paths });
  const tables = new Set(wanted);
  if (!tables.size) throw new Error("There is no .csv, .tsv, .txt or .xlsx file there.");
  return Promise.all(
    found.map(async ([name, file]) => {
      if (!tables.has(name)) return { name, data: new Uint8Array() };
      if (file.size > MAX_BYTES) throw new Error(`${name} is over the limit of 200 MB a file.`);
      return { name, data: new Uint8Array(await file.arrayBuffer()) };
    }),
  );
}
