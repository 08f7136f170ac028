import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { claudeFixture } from '../../test/support/fixtures/claude.ts';
import { codexConfigPath, codexFixture } from '../../test/support/fixtures/codex.ts';
import { REPO } from '../../test/support/world.ts';
import { expect, test } from '../support/app.ts';
import { button, callTool, cardOf, outputOf, paneOf, resizeWindow, settle } from '../support/window.ts';
import { promptClaude, promptCodex, STAY_BUSY, startPrompter } from './prompter.ts';

const LIMIT = 'Rate limiter\nIs the rate limiter per user or per address?';
const AUDIT = 'Audit logging\nList every place that writes to the audit log.';
const FLAKY = 'Fix flaky checkout test\ncheckout.test.ts fails about one run in ten. Find out why and fix it.';
const REVIEW = 'Review payment changes';
const PATHS = 'Check the error paths in src.';
const INSTALL = 'Update the install page\nIt still says Node 18.';
const EXPLAIN = 'How does a cart expire?';

test('the Agents screen', async ({ world, launch, connectMcp }) => {
  const [shop, docs] = [world.folder('home', 'code', 'shop-api'), world.folder('home', 'code', 'docs-site')];
  const payments = world.folder('home', 'code', 'payments');
  const expiry = world.write(join(shop, 'src/cart/expiry.ts'), 'if (Date.now() > cart.expiresAt) clear(cart);\n');
  const charge = world.write(join(payments, 'src/charge.ts'), 'export function charge() {}\n');
  const refund = world.write(join(payments, 'src/refund.ts'), 'export function refund() {}\n');
  const install = world.write(join(docs, 'docs/install.md'), '# Install\nRequires Node 18 or later.\n');
  const manifest = world.write(join(docs, 'package.json'), '{ "engines": { "node": ">=24" } }\n');
  const tool = (name: string, input: object) => `tool: ${name} ${JSON.stringify(input)}`;
  const read = (file_path: string) => tool('Read', { file_path });
  const scripts = {
    [LIMIT]: ['say: Per user.'],
    [AUDIT]: ['fail: 429 usage_limit_reached'],
    [FLAKY]: [
      'run: grep -rn "Date.now" src/cart',
      'write: src/cart/clock.ts export interface Clock {\n  now(): number;\n}',
      'escalate: npm test -- checkout',
    ],
    [REVIEW]: [
      read(charge),
      read(refund),
      'say: So far one real problem: a partial refund rounds each line before summing, so three lines of 0.335 refund one cent too much.',
      tool('Agent', { description: 'Check error paths', subagent_type: 'general-purpose', prompt: PATHS }),
      'say: I will report once the error paths are checked.',
    ],
    [PATHS]: [read(charge), STAY_BUSY],
    [INSTALL]: [
      read(install),
      read(manifest),
      'say: package.json asks for Node 24, so the page is three releases behind.',
      tool('Edit', { file_path: install, old_string: 'Node 18', new_string: 'Node 24' }),
    ],
    [EXPLAIN]: [
      'think: The expiry check should be in the cart module.',
      read(expiry),
      'say: Lazily. Each request compares the clock with cart.expiresAt and clears the cart if it has passed. There is no background job, so an abandoned cart stays in the database until someone opens it.',
    ],
  };
  const [openAi, anthropic] = [await codexFixture.install(world), await claudeFixture.install(world)];
  const codexUrl = await startPrompter(world, openAi.url, scripts, promptCodex);
  world.write(codexConfigPath(world), readFileSync(codexConfigPath(world), 'utf8').replace(openAi.url, codexUrl));
  world.env.ANTHROPIC_BASE_URL = await startPrompter(world, anthropic.url, scripts, promptClaude);
  world.writeSettings({ theme: 'dark' });

  const app = await launch();
  const page = await app.page();
  await resizeWindow(app, 1440, 900);
  const ide = await connectMcp({ name: 'Cursor' });
  async function start(provider: string, prompt: string, more?: object) {
    return (await callTool(ide, 'run_agent', { provider, prompt, cwd: shop, ...more })).id;
  }

  for (const prompt of [AUDIT, LIMIT]) {
    const { id } = await settle(ide, await start('codex', prompt));
    await callTool(ide, 'close_terminal', { id });
  }
  const flaky = await start('codex', FLAKY);
  const review = await start('claude', REVIEW, { cwd: payments });
  const rewrite = await start('claude', INSTALL, { cwd: docs });
  const explain = await start('claude', EXPLAIN, { sandbox: 'read-only', keepOpen: true });
  for (const asked of ['grep', 'clock.ts']) {
    await button(cardOf(page, flaky).filter({ hasText: asked }), 'Allow once').click();
  }
  await expect(cardOf(page, flaky)).toContainText('npm test');
  await start('codex', 'Bump dependencies');
  await settle(ide, explain);
  await expect(outputOf(page, review)).toContainText('Check error paths › ✓ read');
  await expect(cardOf(page, rewrite)).toBeVisible();
  await paneOf(page, flaky).getByRole('heading').click();
  await expect(page.locator('button[aria-disabled="true"]')).toHaveCount(0);
  await expect(page.locator('body')).not.toContainText(world.root);
  await page.screenshot({ path: join(REPO, 'docs', 'images', 'agents.png') });
});
