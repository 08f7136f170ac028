import { existsSync, globSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { inTerminal, serve } from '../test/support/belay.ts';
import { claudeFixture } from '../test/support/fixtures/claude.ts';
import { codexFixture, configureCodex } from '../test/support/fixtures/codex.ts';
import type { World } from '../test/support/world.ts';
import { expect, test } from './support/app.ts';
import { openOwnTerminal, skipClaudeOnboarding } from './support/own-terminal.ts';
import { processesOf } from './support/processes.ts';
import { button, cardOf, dialogOf, expectAccessible, outputOf } from './support/window.ts';

const watchedCard = (page: Page) => page.getByRole('article', { name: /, in your terminal$/ });
const watchedRows = (page: Page) =>
  page.getByRole('navigation', { name: 'Runs' }).getByRole('button', { name: /in your terminal|Needs approval · / });
const decided = (page: Page) => page.getByRole('region', { name: 'Decided' }).getByRole('listitem').first();

async function saveRules(world: World) {
  const host = await serve(world);
  const always = { scope: { kind: 'everywhere' }, expiresAt: null } as const;
  await host.call('rules.addAll', {
    drafts: [
      { ...always, effect: 'deny', match: { kind: 'exact', command: 'touch forbidden' } },
      { ...always, effect: 'allow', match: { kind: 'prefix', prefix: 'touch' } },
      { ...always, effect: 'allow', match: { kind: 'exact', command: 'touch leaving', mayLeave: true } },
    ],
  });
  await host.kill('SIGTERM');
}

/** A script in which an agent tries what only a person may, on a terminal of its own. */
function personsDeeds(world: World) {
  const deeds = ['approve 1', 'undo 1', 'rm 1', 'unwatch claude --yes', 'watch codex --yes', 'quit'];
  const lines = deeds.map((deed) => `${inTerminal(deed)} </dev/null`);
  world.write(
    join(world.project, 'deeds.sh'),
    `unset CLAUDE_PID CODEX_THREAD_ID\n(${lines.join('; ')}) >part; mv part deeds`,
  );
  return async () => {
    await expect.poll(() => existsSync(join(world.project, 'deeds')), { timeout: 60_000 }).toBe(true);
    expect(
      readFileSync(join(world.project, 'deeds'), 'utf8')
        .match(/An agent.*? cannot \w+/g)
        ?.map((it) => it.split(' ').at(-1)),
    ).toEqual(['answer', 'undo', 'remove', 'change', 'change', 'quit']);
  };
}

/** Forks the newest conversation that is open elsewhere, into the run `id`. */
async function forkInHistory(page: Page, id: number) {
  await button(page, 'History').click();
  await page.getByRole('button', { name: /Open elsewhere/ }).click();
  await page
    .getByRole('textbox', { name: /^Reply to/ })
    .or(page.getByRole('combobox', { name: /^Reply to/ }))
    .fill('say: forked');
  await page.screenshot({ path: test.info().outputPath('history.png') });
  await button(page, 'Fork').click();
  await expect(outputOf(page, id)).toContainText(/forked[\s\S]*forked/);
}

test('Claude Code asks in its own terminal and in the inbox', async ({ world, launch, belay }) => {
  test.slow();
  const model = await claudeFixture.install(world);
  const has = (name: string) => existsSync(join(world.project, name));
  skipClaudeOnboarding(world);
  const original = '{\n\t"permissions": { "defaultMode": "default", "ask": ["Bash(touch guarded)"] }\n}\n';
  const settings = world.write(join(world.home, '.claude', 'settings.json'), original);
  await saveRules(world);
  const page = await (await launch()).page();
  const card = watchedCard(page);
  const DIALOG = 'Do you want to proceed?';

  await button(page, 'Settings').click();
  await button(page, 'Your terminals').click();
  await page.getByRole('switch', { name: 'Watch Claude Code' }).click();
  await expect(dialogOf(page)).toContainText('hook claude');
  await page.screenshot({ path: test.info().outputPath('settings.png') });
  expect(readFileSync(settings, 'utf8')).toBe(original);
  await button(dialogOf(page), 'Watch').click();
  await expect(page.getByRole('switch', { name: 'Watch Claude Code' })).toBeChecked();
  await button(page, 'Agents').click();

  const terminal = openOwnTerminal(world, 'claude');
  async function ask(prompt: string) {
    await expect(watchedRows(page)).toContainText('Idle in your terminal');
    await terminal.say(prompt);
  }
  try {
    await terminal.answer('keep manual mode', '\x1b');
    await test.step('the inbox answers first, although an allow rule matches', async () => {
      await ask('run: touch inbox');
      await terminal.shows(DIALOG);
      await expect(card).toContainText('touch inbox');
      await expect(card.getByRole('button', { name: /^Always allow/ })).toHaveCount(0);
      await expect(page.getByRole('region', { name: 'run: touch inbox' })).toContainText(/Needs approval.*Prompt/);
      await expect(button(card, 'run: touch inbox')).toBeVisible();
      await page.screenshot({ path: test.info().outputPath('agents.png') });
      await expectAccessible(page);
      await button(card, 'Allow once').click();
      await terminal.lacks(DIALOG);
      await expect.poll(() => has('inbox')).toBe(true);
    });

    await test.step('the terminal answers first, and its agent has no rights of a person', async () => {
      world.writeSettings({ watch: ['claude'], terminalApprovals: true, allowRulesWhenWatching: true });
      expect((await belay('run', '-p', 'claude', '--detach', 'run: mkdir own')).code).toBe(0);
      await expect(cardOf(page, 1)).toBeVisible();
      await button(cardOf(page, 1), 'Allow once').click();
      await expect.poll(() => has('own')).toBe(true);
      await expect(watchedRows(page)).toHaveCount(1);
      await expect(page.getByRole('region', { name: 'Decided' }).getByText('mkdir own')).toHaveCount(1);

      const expectRefusals = personsDeeds(world);
      await ask('run: sh deeds.sh');
      await expect(card).toContainText('sh deeds.sh');
      await terminal.answer(DIALOG, '\r');
      await expect(decided(page)).toContainText('answered in its terminal');
      await expectRefusals();
    });

    await test.step('rules answer, but not against one of its own', async () => {
      await ask('run: touch forbidden');
      await expect(decided(page)).toContainText(/touch forbidden.*rule 1/);
      await ask('run: touch ruled');
      await expect.poll(() => has('ruled')).toBe(true);
      await ask('run: touch guarded');
      await button(card, 'Deny').click();
      await terminal.lacks(DIALOG);
      expect([has('forbidden'), has('guarded')]).toEqual([false, false]);
    });

    await test.step('a refusal in the terminal withdraws the card', async () => {
      await ask('write: refused.txt no');
      await expect(card).toContainText('refused.txt');
      await terminal.answer('Do you want to create', '\x1b');
      await expect(decided(page)).toContainText(/refused.txt.*answered in its terminal/);
      expect(has('refused.txt')).toBe(false);
    });

    await test.step('the inbox answers a question', async () => {
      await ask('ask: Ship it?');
      await card.getByRole('radio', { name: /^No/ }).check();
      await page.emulateMedia({ colorScheme: 'dark' });
      await page.screenshot({ path: test.info().outputPath('question.png') });
      await button(card, 'Send answer').click();
      await terminal.shows(/Ship it\? → No/);
    });

    await test.step('the inbox edits a command, and approves a plan', async () => {
      await ask('run: mkdir asked');
      await button(card, 'Edit the command').click();
      await card.getByRole('textbox').fill('mkdir edited');
      await card.getByRole('button', { name: /^Allow/ }).click();
      await expect.poll(() => has('edited')).toBe(true);
      expect(has('asked')).toBe(false);

      await ask('tool: EnterPlanMode {}');
      await terminal.shows('plan mode on');
      const planFile = () => /\/[\w./-]+\/plans\/[\w-]+\.md/.exec(JSON.stringify(model.requests))?.[0] ?? '';
      await expect.poll(planFile).not.toBe('');
      world.write(planFile(), 'Rename the column.');
      await ask('tool: ExitPlanMode {}');
      await expect(card).toContainText('Rename the column.');
      await expect(page.getByRole('log').getByText('tool: ExitPlanMode {}')).toBeInViewport();
      await button(card, 'Approve plan').click();
      await terminal.lacks('plan mode on');
      await expect(decided(page)).toContainText(/carry out a plan.*you/);
    });

    await test.step('a background sub-agent still reaches the terminal', async () => {
      await ask('spawn: run: touch forbidden');
      await expect(decided(page)).toContainText(/touch forbidden.*rule 1/);
      await ask('spawn: run: mkdir below');
      await terminal.shows(DIALOG);
      await expect(watchedRows(page)).toContainText('Waiting in your terminal');
      await terminal.answer(DIALOG, '\r');
      await expect.poll(() => has('below')).toBe(true);
    });

    await test.step('Settings tells of a hook that has gone', async () => {
      const hooked = readFileSync(settings, 'utf8');
      world.write(settings, original);
      await button(page, 'Settings').click();
      await expect(page.getByRole('group', { name: 'Watch', exact: true })).toContainText('hook is missing');
      await page.screenshot({ path: test.info().outputPath('problem.png') });
      world.write(settings, hooked);
      await button(page, 'Agents').click();
    });

    await test.step('unwatched, it can still be forked', async () => {
      expect((await belay('unwatch', 'claude', '--yes')).code).toBe(0);
      expect(readFileSync(settings, 'utf8')).toBe(original);
      await expect(watchedRows(page)).toHaveCount(0);
      await forkInHistory(page, 2);
      const fork = model.requests.map((each) => JSON.stringify(each)).findLast((text) => text.includes('say: forked'));
      expect(fork).toContain('touch inbox');
    });
  } finally {
    terminal.close();
  }
});

/** The daemon and its updater outlive every terminal, and keep their sockets outside the home. */
function endDaemon(world: World) {
  for (const link of globSync(join(world.home, '.codex', 'app-server-*', '*.sock')))
    rmSync(readlinkSync(link), { force: true });
  const pids = globSync(join(world.home, '.codex', 'app-server-daemon', '*.pid')).map(
    (file) => JSON.parse(readFileSync(file, 'utf8')).pid,
  );
  for (const pid of processesOf(world)) if (pids.includes(pid)) process.kill(pid, 'SIGKILL');
}

test('Codex asks in its own terminal and in the inbox', async ({ world, launch, belay }) => {
  test.slow();
  const model = await codexFixture.install(world);
  const has = (name: string) => existsSync(join(world.project, name));
  const projects = { [world.project]: { trust_level: 'trusted' } };
  configureCodex(world, { approval_policy: 'on-request', sandbox_mode: 'read-only', projects });
  world.writeSettings({ terminalApprovals: true, allowRulesWhenWatching: true });
  await saveRules(world);
  const page = await (await launch()).page();
  const card = watchedCard(page);
  const DIALOG = 'Would you like to';

  const terminal = openOwnTerminal(world, 'codex');
  async function ask(prompt: string) {
    await expect(watchedRows(page)).toContainText('Idle in your terminal');
    await terminal.say(prompt);
  }
  try {
    await test.step('the inbox answers a request that waited before watching began', async () => {
      await terminal.shows('for shortcuts');
      await terminal.say('write: inbox hello');
      await terminal.shows(DIALOG);
      expect(await belay('watch', 'codex')).toMatchObject({ code: 1, stderr: expect.stringContaining('--yes') });
      expect((await belay('watch', 'codex', '--yes')).stdout).toContain('Belay now watches Codex.');
      await expect(card).toContainText('hello');
      await page.screenshot({ path: test.info().outputPath('agents.png') });
      await button(card, 'Allow once').click();
      await terminal.lacks(DIALOG);
      await expect.poll(() => has('inbox')).toBe(true);
    });

    await test.step('the terminal answers first, since the allow rule may not leave the sandbox', async () => {
      await ask('escalate: touch terminal');
      await expect(card).toContainText('touch terminal');
      await terminal.answer(DIALOG, 'y');
      await expect(decided(page)).toContainText('answered in its terminal');
      await expect.poll(() => has('terminal')).toBe(true);
    });

    await test.step('rules answer', async () => {
      await ask('escalate: touch forbidden');
      await expect(decided(page)).toContainText(/touch forbidden.*rule 1/);
      await expect.poll(() => JSON.stringify(model.requests)).toContain('forbids this');
      await ask('escalate: touch leaving');
      await expect.poll(() => has('leaving')).toBe(true);
      expect(has('forbidden')).toBe(false);
    });

    await test.step('a sub-agent asks in the name of its conversation', async () => {
      await ask('spawn: escalate: mkdir below');
      await expect(card).toContainText(/sub-agent.*mkdir below/);
      await expect(watchedRows(page)).toHaveCount(1);
      await button(card, 'Deny').click();
      await terminal.shows('Completed `/root/child`');
      // Codex leaves a sub-agent's dialog up, but an answer there no longer counts.
      await terminal.answer(DIALOG, 'y');
    });

    await test.step('its agent has no rights of a person, and runs show once', async () => {
      expect((await belay('run', '-p', 'codex', 'say: own')).code).toBe(0);
      await expect(watchedRows(page)).toHaveCount(1);
      const expectRefusals = personsDeeds(world);
      await ask('escalate: sh deeds.sh');
      await button(card, 'Allow once').click();
      await expectRefusals();
      expect(has('below')).toBe(false);
    });

    await test.step('it can be forked, and does not go under the name of Belay', async () => {
      await expect(watchedRows(page)).toContainText('Idle in your terminal');
      expect(JSON.stringify(model.requests.at(-1))).not.toMatch(/\(belay; |app_server_daemon/);
      await forkInHistory(page, 2);
      expect(JSON.stringify(model.requests.at(-1))).toContain('write: inbox hello');
    });

    await test.step('without Belay the terminal still asks', async () => {
      await ask('escalate: touch alone');
      await expect(card).toBeVisible();
      await belay('quit');
      await terminal.answer(DIALOG, 'y');
      await expect.poll(() => has('alone')).toBe(true);
    });
  } finally {
    terminal.close();
    endDaemon(world);
  }
});
