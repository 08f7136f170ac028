import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { Context } from 'hono';
import { getMimeType } from 'hono/utils/mime';
import { APP_ROOT, resourcePath } from '../installation.ts';

/** Built files have plain names, so nothing that fits can lead out of their folder. */
const BUILT_FILE = /^\/(?:assets\/)?\w[\w.-]*\.(?:html|js|css|woff2|webmanifest)$/;

interface ShellFile {
  plain: Uint8Array<ArrayBuffer>;
  packed: Uint8Array<ArrayBuffer>;
}

/** By path on disk. Anyone may ask for these, so each is read and packed once. */
const files = new Map<string, ShellFile>();

function diskPathOf(path: string): string | undefined {
  if (path === '/icon.png') return resourcePath('icons', 'app.png');
  return BUILT_FILE.test(path) ? join(APP_ROOT, 'out', 'phone', path) : undefined;
}

async function load(path: string): Promise<ShellFile | undefined> {
  const plain = await readFile(path).catch(() => undefined);
  if (plain) files.set(path, { plain, packed: await promisify(gzip)(plain) });
  return files.get(path);
}

/** The app itself, which holds nothing of the user's. */
export async function serveShell(context: Context): Promise<Response> {
  const path = context.req.path === '/' ? '/index.html' : context.req.path;
  const onDisk = diskPathOf(path);
  const file = onDisk && (files.get(onDisk) ?? (await load(onDisk)));
  if (!file) return context.notFound();
  const packs = /\bgzip\b/.test(context.req.header('Accept-Encoding') ?? '');
  return context.body(packs ? file.packed : file.plain, 200, {
    'Content-Type': getMimeType(path) ?? 'application/octet-stream',
    'Cache-Control': path.startsWith('/assets/') ? 'max-age=31536000, immutable' : 'no-cache',
    Vary: 'Accept-Encoding',
    ...(packs && { 'Content-Encoding': 'gzip' }),
  });
}
