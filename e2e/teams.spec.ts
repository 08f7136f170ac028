import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { antigravityFixture } from '../test/support/fixtures/antigravity.ts';
import { claudeFixture } from '../test/support/fixtures/claude.ts';
import { codexFixture } from '../test/support/fixtures/codex.ts';
import { QUOTA_RESETS_AT } from '../test/support/models/openai-model.ts';
import { expect, test } from './support/app.ts';
import { button, callTool, cardOf, expectAccessible, outputOf, paneOf, settle, showOptions } from './support/window.ts';

const nodesOf = (page: Page) => page.locator('.react-flow__node');
const nodeOf = (page: Page, text: string | RegExp) => nodesOf(page).filter({ hasText: text });
const panelOf = (page: Page) => page.getByRole('complementary', { name: /^Agent / });
const openGraph = (page: Page) => button(page.getByRole('navigation', { name: 'Screens' }), 'Graph').click();
const boxesOf = (nodes: Locator) =>
  nodes.evaluateAll((all) => all.map((node) => [node.dataset.id, node.getBoundingClientRect().toJSON()]));

test('one graph has a Claude Code sub-agent and a delegation to Codex', async ({
  world,
  launch,
  connectMcp,
  belay,
}) => {
  await claudeFixture.install(world);
  await codexFixture.install(world);
  expect(await belay('connect', 'claude-code', '--yes')).toMatchObject({ code: 0 });
  const page = await (await launch()).page();
  await openGraph(page);
  await expect(page.getByRole('main')).toContainText('Agents appear here');

  const ide = await connectMcp();
  const cwd = world.project;
  const task = { provider: 'codex', cwd, agent: 'fixer', prompt: 'Fix the totals\nrun: touch fixed', waitMs: 120_000 };
  const prompt = `Ship the cart\nspawn: run: echo audit-$((6 * 7))\nmcp: run_agent ${JSON.stringify(task)}`;
  const { id } = await callTool(ide, 'run_agent', { provider: 'claude', cwd, prompt });
  const [subAgent, delegate] = [nodeOf(page, 'Claude Code sub-agent'), nodeOf(page, 'Fix the totals')];
  await expect(subAgent).toContainText(
    /general-purpose.*Needs approval.*Last tool: run echo audit.*1 step · \d+ tokens/,
  );
  await button(cardOf(page, id).filter({ hasText: 'run_agent' }), 'Allow once').click();
  await expect(delegate).toContainText(/Codex · fixer.*Needs approval.*Last tool: run touch fixed/);
  await expect(page.getByLabel(`${id} started ${id + 1}`)).toBeAttached();
  await expect(page.locator('.react-flow__edge')).toHaveCount(2);
  expect(await callTool(ide, 'wait_for_completion', { id, timeoutMs: 0 })).toMatchObject({
    progress: { steps: 2, lastTool: expect.stringContaining('run_agent'), role: null, tokens: expect.any(Number) },
    children: [
      { kind: 'sub-agent', parentId: id, role: 'general-purpose', status: 'waiting', steps: 1 },
      { kind: 'run', parentId: id, role: 'fixer', status: 'waiting', steps: 1, lastTool: 'run touch fixed' },
    ],
  });

  await delegate.click();
  await expect(panelOf(page).getByRole('article')).toHaveCount(1);
  await expectAccessible(page);
  await button(panelOf(page), 'Allow once').click();
  await expect(delegate).toContainText(/Succeeded.*240 tokens/);
  expect(existsSync(join(cwd, 'fixed'))).toBe(true);

  await subAgent.press('Enter');
  await expect(subAgent).toHaveAttribute('aria-pressed', 'true');
  await button(panelOf(page), 'Allow once').click();
  await expect(panelOf(page)).toContainText('audit-42');
  await expect(panelOf(page)).not.toContainText('Ship the cart');
  expect((await settle(ide, id)).status).toBe('succeeded');
  await expect(subAgent).toContainText('Succeeded');
  await button(panelOf(page), `Open run #${id}`).click();
  await expect(paneOf(page, id)).toBeVisible();
});

test('a graph of 100 agents holds still while more arrive', async ({ world, launch, connectMcp }) => {
  await antigravityFixture.install(world);
  const page = await (await launch()).page();
  const ide = await connectMcp();
  const pairs = (count: number) => Array(count).fill('delegate: delegate: say: done');
  const prompt = ['Survey', ...pairs(49), 'delegate: run: touch gate', ...pairs(10)].join('\n');
  const { id } = await callTool(ide, 'run_agent', { provider: 'antigravity', cwd: world.project, prompt });
  await expect(page.getByRole('navigation', { name: 'Runs' })).toContainText('Sub-agent · needs approval');
  await openGraph(page);
  await expect(nodeOf(page, 'Succeeded')).toHaveCount(98);
  await page.getByLabel('State').selectOption('waiting');
  await expect(nodesOf(page)).toHaveCount(2);
  await page.getByLabel('State').selectOption('any');
  await page.getByLabel('Filter agents').fill('helper');
  await expect(nodesOf(page)).toHaveCount(100);

  await expect(nodesOf(page).filter({ hasText: /sub-agent.*touch gate/ })).toBeInViewport();
  await button(page, 'Next waiting').click();
  await button(page, 'Next waiting').click();
  const selected = page.locator('.react-flow__node[aria-pressed=true]');
  await expect(selected).toContainText(/sub-agent.*touch gate/);
  await expect(selected).toBeInViewport();
  const before = await boxesOf(nodesOf(page));
  await button(panelOf(page), 'Allow once').click();
  const reply = (await settle(ide, id)) as unknown as { children: unknown[]; childrenLeftOut: number };
  expect(reply.children.length + reply.childrenLeftOut).toBe(119);
  await expect(nodeOf(page, 'Succeeded')).toHaveCount(120);
  expect(await boxesOf(nodesOf(page))).toEqual(expect.arrayContaining(before));
  await expect(selected).toContainText('touch gate');
  await expect(page.getByLabel('Filter agents')).toHaveValue('helper');
});

test('Codex meets its budget, then its quota, and hands off to Claude Code', async ({ world, launch }) => {
  await codexFixture.install(world);
  const claude = await claudeFixture.install(world);
  world.writeSettings({ maxTokens: 50_000 });
  const page = await (await launch()).page();
  await button(page, 'New agent').click();
  const form = page.getByRole('dialog', { name: 'New agent' });
  await form.getByLabel('Provider').selectOption('codex');
  await form.getByRole('radio', { name: /^works unasked/i }).check();
  await showOptions(form);
  await form.getByLabel('Role').selectOption('investigator');
  await expect(form.getByRole('radio', { name: /^read-only/i })).toBeChecked();
  await expect(form.getByLabel('Token budget')).toHaveAttribute('placeholder', '50k tokens');
  await form.getByLabel('Token budget').fill('100');
  await form.getByLabel('Folder').fill(world.project);
  await form.getByLabel('Prompt').fill('Find the bug\nsay: The clock is wrong.');
  await button(form, 'Start').click();

  const first = paneOf(page, 1);
  await expect(first).toContainText(/read-only · est. \S+ · 120 tokens · budget 100 tokens/);
  await first.getByRole('textbox', { name: 'Message Codex' }).fill('fail: 429 usage_limit_reached');
  await page.keyboard.press('Enter');
  await expect(cardOf(page, 1)).toContainText('have used 120 tokens, and their budget is 100 tokens');
  await button(cardOf(page, 1), 'Allow once').click();

  const offer = first.getByRole('status').filter({ hasText: 'quota is spent' });
  await expect(offer.locator('time')).toHaveAttribute('datetime', new Date(QUOTA_RESETS_AT * 1000).toISOString());
  await button(offer, 'Wait and go on').click();
  await expect(offer).toContainText('The run goes on by itself');
  await button(offer, 'Stop waiting').click();
  await button(first, 'More').click();
  await page.getByRole('menuitem', { name: 'When the quota is spent…' }).click();
  await page.getByLabel('When the quota is spent').selectOption('wait');
  await button(page, 'Save').click();
  await button(offer, 'Stop waiting').click();
  await button(offer, 'Hand off…').click();
  const dialog = page.getByRole('dialog', { name: 'Hand off' });
  await expect(dialog.getByLabel('Provider')).toHaveValue('claude');
  await dialog.getByLabel('What to do next').fill('say: Found it.');
  await expectAccessible(page);
  await button(dialog, 'Hand off').click();

  await expect(outputOf(page, 2)).toContainText('Found it.');
  await expect(paneOf(page, 2)).toContainText(/Claude Code.*read-only · .*180 tokens/);
  expect(JSON.stringify(claude.requests)).toContain('The clock is wrong.');
  await button(paneOf(page, 2), 'Took over from #1').click();
  await expect(button(first, 'Handed off to #2')).toBeVisible();
  await expect(offer).toHaveCount(0);
  await openGraph(page);
  await expect(page.getByLabel('1 handed off to 2')).toBeAttached();
});
