// The service worker.
import type { PushMessage } from '../../shared/remote.ts';

// TypeScript cannot have a worker's types and a page's in one project, so these are the few that are used.
interface Lasting {
  waitUntil(work: Promise<unknown>): void;
}
interface Events {
  install: Lasting;
  activate: Lasting;
  fetch: Lasting & { request: Request; respondWith(response: Promise<Response>): void };
  push: Lasting & { data: { json(): PushMessage } };
  notificationclick: Lasting & { notification: Notification };
}
interface Page {
  focus(): Promise<unknown>;
  postMessage(message: unknown): void;
}
declare const self: {
  registration: ServiceWorkerRegistration;
  skipWaiting(): Promise<void>;
  clients: { claim(): Promise<void>; matchAll(): Promise<Page[]>; openWindow(url: string): Promise<unknown> };
  addEventListener<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): void;
};

const SHELL = 'shell';
const PATIENCE_MS = 4000;

/** Keeps the page and the files that it names, so that the app opens with no connection and says so. */
async function keepShell(page: Response): Promise<void> {
  const [html, kept] = await Promise.all([page.clone().text(), caches.match('/')]);
  if (html === (await kept?.text())) return;
  await caches.delete(SHELL);
  const cache = await caches.open(SHELL);
  await cache.addAll([...new Set(html.match(/\/assets\/[\w.-]+/g)), '/icon.png']);
  await cache.put('/', page);
}

async function openPage({ waitUntil }: Lasting): Promise<Response> {
  const kept = await caches.match('/');
  const page = await fetch('/', { signal: kept && AbortSignal.timeout(PATIENCE_MS) }).catch(() => Response.error());
  if (!page.ok) return kept ?? page;
  waitUntil(keepShell(page.clone()));
  return page;
}

async function openCard(id: number): Promise<void> {
  const [page] = await self.clients.matchAll();
  page?.postMessage(id);
  await (page ? page.focus() : self.clients.openWindow(`/#card=${id}`));
}

self.addEventListener('install', (event) =>
  event.waitUntil(
    fetch('/')
      .then(keepShell)
      .then(() => self.skipWaiting()),
  ),
);
self.addEventListener('activate', (event) => event.waitUntil(self.clients.claim()));

self.addEventListener('fetch', (event) => {
  const { request } = event;
  if (request.method !== 'GET') return;
  if (request.mode === 'navigate') event.respondWith(openPage({ waitUntil: (work) => event.waitUntil(work) }));
  else event.respondWith(caches.match(request, { ignoreVary: true }).then((kept) => kept ?? fetch(request)));
});

self.addEventListener('push', (event) => {
  const { title, body, approvalId, waiting } = event.data.json();
  const more = waiting > 1 ? `\nand ${waiting - 1} more` : '';
  const options = { body: body + more, tag: `card ${approvalId}`, data: approvalId, icon: '/icon.png' };
  event.waitUntil(self.registration.showNotification(title, options));
  void navigator.setAppBadge?.(waiting).catch(() => {});
});

self.addEventListener('notificationclick', (event) => {
  event.notification.close();
  event.waitUntil(openCard(event.notification.data));
});
