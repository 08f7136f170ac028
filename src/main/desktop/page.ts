/// <reference types="electron-vite/node" />
import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { protocol, session } from 'electron';
import { APP_ROOT } from '../installation.ts';

const SCHEME = 'belay';
const PAGE_FOLDER = join(APP_ROOT, 'out', 'renderer');

const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.woff2': 'font/woff2',
};

/** xterm sets styles inline. Nothing may be fetched, framed or submitted. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "font-src 'self' data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

// Decided at build time: a variable inherited from some other app must never choose our page.
const devServer = import.meta.env.MODE === 'development' ? process.env.ELECTRON_RENDERER_URL : undefined;

export const PAGE_URL: string = new URL(devServer ?? `${SCHEME}://app/index.html`).href;

export function isOurPage(url: string): boolean {
  return url.split('#')[0] === PAGE_URL;
}

export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ]);
}

export function servePage(): void {
  session.defaultSession.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
  session.defaultSession.setPermissionCheckHandler(() => false);
  // Otherwise Chromium downloads dictionaries from Google.
  session.defaultSession.setSpellCheckerLanguages([]);

  protocol.handle(SCHEME, async (request) => {
    // Parsing removes `..`. Built files have plain names, so the path is never decoded and cannot regain any.
    const { host, pathname } = new URL(request.url);
    const type = host === 'app' && TYPES[extname(pathname)];
    // Read whole, since the files are small and the launch waits for them.
    const body = type && (await readFile(join(PAGE_FOLDER, pathname)).catch(() => null));
    if (!body) return new Response('Not found', { status: 404 });
    return new Response(body, { headers: { 'Content-Type': type, 'Content-Security-Policy': POLICY } });
  });
}
