import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { claudeFixture } from '../test/support/fixtures/claude.ts';
import { installPuppet } from '../test/support/fixtures/puppet.ts';
import { startPushService } from '../test/support/push-service.ts';
import { expect } from './support/app.ts';
import { deliverPush, notificationsOf, setHidden, subscribeWith, tapNotification, test } from './support/phone.ts';
import { button, callTool, cardOf, dialogOf, expectAccessible, settle } from './support/window.ts';

test.skip(process.platform !== 'linux', 'The set-up installs Chromium and HAProxy only on Linux');

async function expectFitForPhone(phone: Page) {
  await expectAccessible(phone);
  const overflowing = await phone.evaluate(() =>
    [...document.querySelectorAll('html, main, article')]
      .filter((each) => each.scrollWidth > each.clientWidth)
      .map(({ tagName }) => tagName),
  );
  expect(overflowing).toEqual([]);
}

test('a phone is paired, woken, answers, catches up, starts an agent and is revoked', async ({
  world,
  launch,
  connectMcp,
  front,
  phone,
}) => {
  const service = await startPushService(world, front.certificate);
  await subscribeWith(phone, service.subscription);
  await claudeFixture.install(world);
  installPuppet(world);
  execFileSync('git', ['init', '-q'], { cwd: world.project, env: world.env });
  const app = await launch({ tray: true, env: { NODE_EXTRA_CA_CERTS: front.certificate.certFile } });
  // Nobody can walk away from a virtual display.
  await app.electron.evaluate(
    ({ powerMonitor }) => Object.assign(powerMonitor, { getSystemIdleState: () => 'idle' }) && null,
  );
  installPuppet(world, { remote: { port: front.port, url: front.url, pushAfterSec: 0 } });
  const ide = await connectMcp();
  const ask = async (prompt: string, more: object = {}) =>
    (await callTool(ide, 'run_agent', { provider: 'puppet', cwd: world.project, prompt, keepOpen: true, ...more })).id;
  await ide.callTool({ name: 'open_dashboard', arguments: {} });
  const desk = await app.page();

  await test.step('it is paired by a code and six digits, and keeps a key that it cannot export', async () => {
    await button(desk.getByRole('navigation', { name: 'Screens' }), 'Settings').click();
    await button(desk, 'Phone').click();
    await button(desk, 'Pair a phone…').click();
    await phone.goto(await dialogOf(desk).getByText('#pair=').innerText());
    await phone.getByLabel("This device's name").fill('Pixel');
    await expectFitForPhone(phone);
    await button(phone, 'Pair').tap();
    await expect(dialogOf(desk)).toContainText(await phone.getByText(/^\d{6}$/).innerText());
    await button(desk, 'They match: pair').click();
    await expect(phone.getByText('Nothing is waiting.')).toBeVisible();
    await button(phone, 'Notify me').tap();
    await expect(desk.getByRole('listitem', { name: 'Pixel' })).toContainText('notifications on');
    const exported = await phone.evaluate(async () => {
      const result = <Value>(request: IDBRequest<Value>) =>
        new Promise<Value>((done) => request.addEventListener('success', () => done(request.result)));
      const store = (await result(indexedDB.open('device'))).transaction('device').objectStore('device');
      return crypto.subtle.exportKey('pkcs8', (await result(store.get('identity'))).key).catch(String);
    });
    expect(exported).toMatch('not extractable');
  });

  await test.step('the browser would install it', async () => {
    const tools = await phone.context().newCDPSession(phone);
    expect((await tools.send('Page.getAppManifest')).errors).toEqual([]);
    expect((await tools.send('Page.getInstallabilityErrors')).installabilityErrors).toEqual([]);
  });

  const [edit, command] = await test.step('cut off, it opens from its own copy, and is woken for a card', async () => {
    await front.stop();
    await phone.reload();
    await expect(phone.getByRole('status')).toHaveText('Reaching your computer…');
    const first = await ask(
      'say: I will note the **new limit**.\nwrite: notes.txt The limit is 100 requests a minute.',
    );
    await expect.poll(() => service.received).toHaveLength(1);
    await deliverPush(phone, service.received[0]?.message);
    await expect.poll(() => notificationsOf(phone)).toEqual(['Edit a file in project']);
    const second = await ask(`run: migrate --from ${'2026_11_orders_'.repeat(5)}`, { cwd: world.outside });
    await front.start();
    await tapNotification(phone);
    await expect(cardOf(phone, first)).toBeFocused();
    await expect(cardOf(phone, first)).toContainText('+The limit is 100');
    await expect(button(cardOf(phone, second), 'Allow once')).toBeEnabled();
    await expect(phone.getByRole('button', { name: /Always allow|Trust|Edit the command/ })).toHaveCount(0);
    await expectFitForPhone(phone);
    return [first, second];
  });

  await test.step('a card that may be stale cannot be answered, and goes once the app has caught up', async () => {
    const allow = button(cardOf(phone, command), 'Allow once');
    await setHidden(phone, true);
    await expect(allow).toBeDisabled();
    await setHidden(phone, false);
    await expect(allow).toBeEnabled();
    await front.stop();
    await expect(allow).toBeDisabled();
    await button(phone, 'Agents').tap();
    await phone.getByRole('button', { name: /migrate/ }).tap();
    await expect(phone.getByRole('main')).toContainText('Your computer cannot be reached.');
    await expect(allow).toBeDisabled();
    await button(phone, 'Back').tap();
    await button(phone, /^Inbox/).tap();
    await callTool(ide, 'close_terminal', { id: command });
    await front.start();
    await expect(cardOf(phone, command)).toBeHidden();
  });

  await test.step('it reads the run, allows its edit and sees the change', async () => {
    await cardOf(phone, edit).getByTitle('Show this run').tap();
    await expect(phone.getByRole('strong')).toHaveText('new limit');
    await expectFitForPhone(phone);
    await button(cardOf(phone, edit), 'Allow once').tap();
    await expect(cardOf(phone, edit)).toBeHidden();
    await settle(ide, edit);
    expect(readFileSync(join(world.project, 'notes.txt'), 'utf8')).toMatch('The limit is 100');
    await button(phone, 'Changes 1').tap();
    await expect(phone.getByText('The limit is 100 requests a minute.')).toBeVisible();
    await expectFitForPhone(phone);
    await button(phone, 'Back').tap();
    await expect(phone.getByText('Allowed · you on “Pixel”')).toBeVisible();
  });

  await test.step("it answers Claude Code's question, approves its plan and denies its command", async () => {
    const id = await ask('ask: Keep the old column?\ntool: ExitPlanMode {}\nrun: touch never', {
      provider: 'claude',
      plan: true,
    });
    const card = cardOf(phone, id);
    await card.getByRole('radio', { name: /^No/ }).tap();
    await button(card, 'Send answer').tap();
    await button(card, 'Approve plan').tap();
    await expect(card).toContainText('touch never');
    await button(card, 'Deny').tap();
    await expect(card).toBeHidden();
    expect((await settle(ide, id)).denied).toHaveLength(1);
    expect(existsSync(join(world.project, 'never'))).toBe(false);
  });

  await test.step('it starts, messages and stops an agent', async () => {
    await button(phone, 'Agents').tap();
    await expectFitForPhone(phone);
    await button(phone, 'New agent').tap();
    await expect(phone.getByLabel('Agent', { exact: true })).toHaveValue('claude');
    await phone.getByLabel('Agent', { exact: true }).selectOption('puppet');
    await phone.getByLabel('Prompt').fill('say: Started from the train');
    await expectFitForPhone(phone);
    await button(phone, 'Start').tap();
    await expect(phone.getByText('Started from the train', { exact: true })).toBeVisible();
    await phone.getByRole('textbox', { name: 'Message' }).fill('hang:');
    await button(phone, 'Send').tap();
    await expect(phone.getByRole('banner')).toContainText('Working');
    await button(phone, 'Stop').tap();
    await button(phone, 'Stop it').tap();
    await expect(phone.getByRole('banner')).toContainText('Stopped');
  });

  await test.step('limiting and revoking it act at once', async () => {
    await desk.getByLabel('Cards only').click();
    await expect(phone.getByRole('textbox', { name: 'Message' })).toBeHidden();
    await button(desk, 'Revoke').click();
    await expect(phone.getByRole('alert')).toHaveText('This device is no longer paired.');
  });
});
