import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { chromium, type Page } from '@playwright/test';
import which from 'which';
import { installPuppet } from '../test/support/fixtures/puppet.ts';
import { freePort } from '../test/support/ports.ts';
import { makeCertificate, startPushService } from '../test/support/push-service.ts';
import type { World } from '../test/support/world.ts';
import { expect, test } from './support/app.ts';
import { button, callTool, cardOf, dialogOf, expectAccessible, settle } from './support/window.ts';

test.skip(process.platform !== 'linux', 'The set-up installs Chromium and HAProxy only on Linux');

/** Returns what stops it, and with it every connection. */
async function startProxy(world: World, certificate: string, front: number, port: number) {
  const timeouts = 'timeout connect 5s\n timeout client 60s\n timeout server 60s';
  const config = `listen belay\n mode http\n ${timeouts}\n bind 127.0.0.1:${front} ssl crt ${certificate}\n server host 127.0.0.1:${port}\n`;
  const proxy = spawn('haproxy', ['-db', '-n', '100', '-f', world.write(join(world.root, 'haproxy.cfg'), config)], {
    stdio: 'inherit',
  });
  const exited = once(proxy, 'exit');
  const stop = () => proxy.kill() && exited;
  world.onDispose(stop);
  await expect(() => once(connect(front, '127.0.0.1').end(), 'connect')).toPass();
  return stop;
}

async function check(page: Page, name: string) {
  await expectAccessible(page);
  expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: test.info().outputPath(`${name}-${colorScheme}.png`), scale: 'css' });
  }
}

test('a phone is paired, woken, answers, catches up, starts an agent and is revoked', async ({
  world,
  launch,
  connectMcp,
}) => {
  const [front, port] = [await freePort(), await freePort()];
  const url = `https://localhost:${front}`;
  const certificate = makeCertificate(world);
  const service = await startPushService(world, certificate);
  let stopProxy = await startProxy(world, certificate.file, front, port);
  installPuppet(world);
  execFileSync('git', ['init', '-q'], { cwd: world.project, env: world.env });
  const app = await launch({ tray: true, env: { NODE_EXTRA_CA_CERTS: certificate.certFile } });
  // Nobody can walk away from a virtual display.
  await app.electron.evaluate(
    ({ powerMonitor }) => Object.assign(powerMonitor, { getSystemIdleState: () => 'idle' }) && null,
  );
  installPuppet(world, { remote: { port, url, pushAfterSec: 0 } });
  const ide = await connectMcp();
  await ide.callTool({ name: 'open_dashboard', arguments: {} });
  const desk = await app.page();
  await button(desk.getByRole('navigation', { name: 'Screens' }), 'Settings').click();
  await button(desk, 'Phone').click();
  await button(desk, 'Pair a phone…').click();
  const link = await dialogOf(desk).getByText('#pair=').innerText();
  await desk.screenshot({ path: test.info().outputPath('desk-code.png') });

  const browser = await chromium.launchPersistentContext(world.folder('chromium'), {
    executablePath: which.sync('chromium', { nothrow: true }) ?? which.sync('chromium-browser'),
    args: ['--ignore-certificate-errors'],
    ...{ viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true, permissions: ['notifications'] },
  });
  world.onDispose(() => browser.close());
  // Chromium subscribes only with Google's service.
  await browser.addInitScript((subscription) => {
    Object.assign(PushManager.prototype, {
      subscribe: async () => ({ toJSON: () => subscription }),
      getSubscription: async () => null,
    });
  }, service.subscription);
  const phone = await browser.newPage();
  const errors: string[] = [];
  phone.on('pageerror', ({ message }) => errors.push(message));
  await phone.goto(link);
  await phone.getByLabel("This device's name").fill('Pixel');
  await check(phone, 'pair');
  await button(phone, 'Pair').tap();
  const digits = await phone.getByText(/^\d{6}$/).innerText();
  await expect(dialogOf(desk)).toContainText(digits);
  await button(desk, 'They match: pair').click();
  await expect(phone.getByText('Nothing is waiting.')).toBeVisible();
  await button(phone, 'Notify me').tap();
  await expect(desk.getByRole('listitem', { name: 'Pixel' })).toContainText('notifications on');
  await desk.screenshot({ path: test.info().outputPath('desk-paired.png') });
  const exported = await phone.evaluate(async () => {
    const result = <Value>(request: IDBRequest<Value>) =>
      new Promise<Value>((done) => request.addEventListener('success', () => done(request.result)));
    const store = (await result(indexedDB.open('device'))).transaction('device').objectStore('device');
    return crypto.subtle.exportKey('pkcs8', (await result(store.get('identity'))).key).catch(String);
  });
  expect(exported).toMatch('not extractable');

  // Cut off, it opens from its own copy, and is woken.
  await stopProxy();
  await phone.reload();
  await expect(phone.getByRole('status')).toHaveText('Reaching your computer…');
  const ask = async (prompt: string) =>
    (await callTool(ide, 'run_agent', { provider: 'puppet', cwd: world.project, prompt, keepOpen: true })).id;
  const edit = await ask(
    'say: I will note the **new limit** in `notes.txt`.\nwrite: notes.txt The limit is 100 requests a minute.\nsay: Done.',
  );
  await expect.poll(() => service.received).toHaveLength(1);
  const message = service.received[0]?.message;
  const tools = await browser.newCDPSession(phone);
  const registered = new Promise<string>((done) =>
    tools.on(
      'ServiceWorker.workerRegistrationUpdated',
      ({ registrations: [first] }) => first && done(first.registrationId),
    ),
  );
  await tools.send('ServiceWorker.enable');
  await tools.send('ServiceWorker.deliverPushMessage', {
    origin: url,
    registrationId: await registered,
    data: JSON.stringify(message),
  });
  const titles = () =>
    phone.evaluate(async () =>
      (await (await navigator.serviceWorker.ready).getNotifications()).map(({ title }) => title),
    );
  await expect.poll(titles).toEqual(['Edit a file in project']);
  const command = await ask(
    'run: npm run migrate -- --database postgres://localhost/shop_staging --from 2026_11_orders && npm test',
  );
  stopProxy = await startProxy(world, certificate.file, front, port);
  await browser
    .serviceWorkers()
    .at(-1)
    ?.evaluate(`registration.getNotifications().then(([notification]) =>
    dispatchEvent(Object.assign(new Event('notificationclick'), { notification, waitUntil: (work) => work.catch(() => {}) })))`);
  await expect(cardOf(phone, edit)).toBeFocused();
  await expect(cardOf(phone, edit)).toContainText('+The limit is 100');
  await expect(button(cardOf(phone, command), 'Allow once')).toBeEnabled();
  await expect(phone.getByRole('button', { name: /Always allow|Trust|Edit the command/ })).toHaveCount(0);
  await check(phone, 'inbox');

  // A card that may be stale cannot be answered, and goes once the app has caught up.
  await stopProxy();
  await expect(button(cardOf(phone, command), 'Allow once')).toBeDisabled();
  await callTool(ide, 'close_terminal', { id: command });
  await startProxy(world, certificate.file, front, port);
  await expect(cardOf(phone, command)).toBeHidden();
  await cardOf(phone, edit).getByTitle('Show this run').tap();
  await expect(phone.getByRole('strong')).toHaveText('new limit');
  await check(phone, 'run');
  await button(cardOf(phone, edit), 'Allow once').tap();
  await expect(cardOf(phone, edit)).toBeHidden();
  await settle(ide, edit);
  expect(readFileSync(join(world.project, 'notes.txt'), 'utf8')).toMatch('The limit is 100');
  await button(phone, 'Changes 1').tap();
  await expect(phone.getByText('The limit is 100 requests a minute.')).toBeVisible();
  await check(phone, 'changes');
  await button(phone, 'Back').tap();
  await expect(phone.getByText('Allowed · you on “Pixel”')).toBeVisible();

  await button(phone, 'Agents').tap();
  await check(phone, 'agents');
  await button(phone, 'New agent').tap();
  await phone.getByLabel('Agent', { exact: true }).selectOption('puppet');
  await phone.getByLabel('Prompt').fill('say: Started from the train');
  await check(phone, 'new');
  await button(phone, 'Start').tap();
  await expect(phone.getByText('Started from the train', { exact: true })).toBeVisible();
  await phone.getByLabel('Message').fill('hang:');
  await button(phone, 'Send').tap();
  await expect(phone.getByRole('banner')).toContainText('Running');
  await button(phone, 'Stop').tap();
  await button(phone, 'Stop it').tap();
  await expect(phone.getByRole('banner')).toContainText('Stopped');

  await button(desk, 'Revoke').click();
  await expect(phone.getByRole('alert')).toHaveText('This device is no longer paired.');
  expect(errors).toEqual([]);
  await browser.close();
});
