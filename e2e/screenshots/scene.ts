import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { expect, type Page } from '@playwright/test';
import { direct } from '../../demo/director.ts';
import { projectFolder, writeProjects } from '../../demo/projects.ts';
import { PAST } from '../../demo/stories.ts';
import { claudeFixture } from '../../test/support/fixtures/claude.ts';
import { codexFixture } from '../../test/support/fixtures/codex.ts';
import type { Turn } from '../../test/support/models/director.ts';
import type { World } from '../../test/support/world.ts';
import { button, callTool, cardOf, outputOf, paneOf, settle } from '../support/window.ts';

const AUDIT = 'Audit logging\nList every place that writes to the audit log.';
const RETRY = 'Limit the retries\nA failed charge is retried for ever. Give up after five tries, and back off.';
const FLAKY = 'Fix flaky checkout test\ncheckout.test.js fails about one run in ten. Find out why and fix it.';
const REVIEW = 'Review payment changes';
const PATHS = 'Check the error paths in src.';
const INSTALL = 'Rewrite install page\nIt still says Node 18. Bring it up to date.';
const EXPLAIN = 'Explain cart expiry\nWhen is an expired cart cleared?';

const tool = (name: string, input: object) => `tool: ${name} ${JSON.stringify(input)}`;
const read = (file_path: string) => tool('Read', { file_path });
const edit = (file_path: string, old_string: string, new_string: string) =>
  tool('Edit', { file_path, old_string, new_string });

const BACKING_OFF = `const TRIES = 5;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export async function retry(work, attempt = 1) {
  try {
    return await work();
  } catch (error) {
    if (attempt === TRIES) throw error;
    await pause(100 * 2 ** attempt);
    return retry(work, attempt + 1);
  }
}`;

/** One step for each reply of the model. After its last step, an agent stays at work. */
const SCRIPTS: Record<string, string[]> = {
  [AUDIT]: ['fail: 429 usage_limit_reached'],
  [RETRY]: [
    `think: The retry helper should be small. I will read it before changing it.\n${read('src/retry.js')}`,
    `say: \`retry\` calls itself with no limit and no delay, so an outage becomes a flood.\n${edit('src/retry.js', 'export const retry = (work) => work().catch(() => retry(work));', BACKING_OFF)}`,
    tool('Write', {
      file_path: 'docs/retries.md',
      content: '# Retries\n\nA charge is tried five times, over three seconds.\n',
    }),
    'say: A charge now gets **five tries**, with pauses of 200 to 1,600 ms between them, and the last error is thrown. A refund has no idempotency key, so do not wrap it in `retry` yet.',
  ],
  [FLAKY]: [
    'run: grep -rn expiresAt src',
    'write: src/clock.js export const clock = {\n  now: () => Date.now(),\n};',
    'escalate: npm test -- checkout --repeat 50',
  ],
  [REVIEW]: [
    read('src/charge.js'),
    read('src/refund.js'),
    `say: So far one real problem: a partial refund rounds each line before summing, so three lines of 0.335 refund one cent too much.\n${tool('Agent', { description: 'Check error paths', subagent_type: 'general-purpose', prompt: PATHS })}`,
  ],
  [PATHS]: [read('src/webhook.js')],
  [INSTALL]: [
    read('docs/install.md'),
    read('package.json'),
    `say: package.json asks for Node 24, so the page is three releases behind.\n${edit('docs/install.md', 'Node 18', 'Node 24')}`,
  ],
  [EXPLAIN]: [
    `think: The expiry check should be in the cart module.\n${read('src/expiry.js')}`,
    'say: Lazily. Each request compares the clock with cart.expiresAt. There is no background job, so an abandoned cart stays until someone opens it.',
  ],
};

async function play(turn: Turn) {
  const steps = SCRIPTS[turn.prompt.trim()];
  return steps ? (steps[turn.results.length] ?? new Promise<string>(() => {})) : direct(turn);
}

export async function furnish(world: World) {
  writeProjects(world);
  for (const fixture of [codexFixture, claudeFixture]) (await fixture.install(world)).director = play;
}

/** Leaves four agents in panes, two cards waiting, a worktree to review and some history. */
export async function playScene(world: World, page: Page, ide: Client) {
  async function start(provider: string, project: string, prompt: string, more?: object) {
    return (await callTool(ide, 'run_agent', { provider, prompt, cwd: projectFolder(world, project), ...more })).id;
  }
  const finish = async (id: number) => callTool(ide, 'close_terminal', { id: (await settle(ide, id)).id });
  const allow = (id: number, hasText: string) => button(cardOf(page, id).filter({ hasText }), 'Allow once').click();

  for (const { provider, project, prompt } of PAST) await finish(await start(provider, project, prompt));
  await finish(await start('codex', 'shop-api', AUDIT));
  const retry = await start('claude', 'payments', RETRY, { isolation: 'worktree' });
  for (const file of ['retry.js', 'retries.md']) await allow(retry, file);
  await finish(retry);

  const flaky = await start('codex', 'shop-api', FLAKY);
  const review = await start('claude', 'payments', REVIEW);
  const install = await start('claude', 'docs-site', INSTALL);
  const explain = await start('claude', 'shop-api', EXPLAIN, { sandbox: 'read-only', keepOpen: true });
  for (const asked of ['grep', 'clock.js']) await allow(flaky, asked);
  await expect(cardOf(page, flaky)).toContainText('npm test');
  await start('codex', 'shop-api', 'Bump dependencies');
  await settle(ide, explain);
  await expect(outputOf(page, review)).toContainText('Check error paths › ✓ read');
  await expect(cardOf(page, install)).toBeVisible();
  await paneOf(page, flaky).getByRole('heading').click();
}
