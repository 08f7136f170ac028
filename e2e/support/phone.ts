import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import { chromium, type Page } from '@playwright/test';
import which from 'which';
import { reservePort } from '../../src/main/machines/reserve-port.ts';
import { makeCertificate } from '../../test/support/push-service.ts';
import { test as base, expect } from './app.ts';

const PHONE = { viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true };

interface Fixtures {
  /** HAProxy, which ends TLS at `url` and forwards to `port`. Stopping it drops every connection. */
  front: {
    url: string;
    port: number;
    certificate: ReturnType<typeof makeCertificate>;
    start(): Promise<void>;
    stop(): Promise<unknown>;
  };
  /** The system's Chromium. An uncaught error in it fails the test. */
  phone: Page;
}

export const test = base.extend<Fixtures>({
  front: async ({ world }, use) => {
    const [tlsPort, port, certificate] = [await reservePort(), await reservePort(), makeCertificate(world)];
    const config = `listen belay
      mode http
      timeout connect 5s
      timeout client 60s
      timeout server 60s
      bind 127.0.0.1:${tlsPort} ssl crt ${certificate.file}
      server host 127.0.0.1:${port}\n`;
    const file = world.write(join(world.root, 'haproxy.cfg'), config);
    let running: ChildProcess | undefined;
    const stop = async () => running?.kill() && once(running, 'exit');
    async function start() {
      running = spawn('haproxy', ['-db', '-n', '100', '-f', file], { stdio: 'inherit' });
      await expect(() => once(connect(tlsPort, '127.0.0.1').end(), 'connect')).toPass();
    }
    await start();
    await use({ url: `https://localhost:${tlsPort}`, port, certificate, start, stop });
    await stop();
  },

  phone: async ({ world }, use) => {
    const browser = await chromium.launchPersistentContext(world.folder('chromium'), {
      ...PHONE,
      executablePath: which.sync('chromium', { nothrow: true }) ?? which.sync('chromium-browser'),
      args: ['--ignore-certificate-errors'],
      permissions: ['notifications'],
    });
    const page = await browser.newPage();
    const errors: string[] = [];
    page.on('pageerror', ({ message }) => errors.push(message));
    await use(page);
    await browser.close();
    expect(errors).toEqual([]);
  },
});

/** Chromium subscribes only with Google's service, so the page is given the stand-in's subscription. */
export function subscribeWith(phone: Page, subscription: object) {
  return phone.addInitScript((json) => {
    Object.assign(PushManager.prototype, {
      subscribe: async () => ({ toJSON: () => json }),
      getSubscription: async () => null,
    });
  }, subscription);
}

const workerOf = (phone: Page) => phone.context().serviceWorkers().at(-1);

/**
 * Hands the app's service worker what the push service got, and waits until it has shown a notification.
 * Chromium can drop one that is on its way to the screen when the list of them is read.
 */
export async function deliverPush(phone: Page, message: unknown) {
  await workerOf(phone)?.evaluate(`void (self.shown = new Promise((resolve) => {
    registration.showNotification = (...given) => {
      const showing = ServiceWorkerRegistration.prototype.showNotification.apply(registration, given);
      resolve(showing);
      return showing;
    };
  }))`);
  const tools = await phone.context().newCDPSession(phone);
  const { promise, resolve } = Promise.withResolvers<string>();
  tools.on(
    'ServiceWorker.workerRegistrationUpdated',
    ({ registrations: [first] }) => first && resolve(first.registrationId),
  );
  await tools.send('ServiceWorker.enable');
  const { origin } = new URL(phone.url());
  await tools.send('ServiceWorker.deliverPushMessage', {
    origin,
    registrationId: await promise,
    data: JSON.stringify(message),
  });
  await workerOf(phone)?.evaluate('self.shown');
}

export const notificationsOf = (phone: Page) =>
  phone.evaluate(async () =>
    (await (await navigator.serviceWorker.ready).getNotifications()).map(({ title }) => title),
  );

export async function tapNotification(phone: Page) {
  await workerOf(phone)?.evaluate(`registration.getNotifications().then(([notification]) =>
    dispatchEvent(Object.assign(new Event('notificationclick'), { notification, waitUntil: (work) => work.catch(() => {}) })))`);
}

/** As when the screen is locked, or another app comes to the front. */
export function setHidden(phone: Page, hidden: boolean) {
  return phone.evaluate((value) => {
    Object.defineProperty(document, 'hidden', { value, configurable: true });
    document.dispatchEvent(new Event('visibilitychange'));
  }, hidden);
}
