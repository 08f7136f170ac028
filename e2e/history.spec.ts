import { execFile } from 'node:child_process';
import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Page } from '@playwright/test';
import { claudeTurn, writeClaudeSession } from '../test/history/records.ts';
import { claudeFixture } from '../test/support/fixtures/claude.ts';
import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { REPO } from '../test/support/world.ts';
import { expect, test } from './support/app.ts';
import { button, callTool, cardOf, dialogOf, expectAccessible, outputOf, paneOf, settle } from './support/window.ts';

const DAY = 86_400_000;
const listOf = (page: Page) => page.getByRole('navigation', { name: 'Conversations' });
const panelOf = (page: Page) => page.getByRole('region', { name: 'Conversation', exact: true });
const transcriptOf = (page: Page) => page.getByRole('log', { name: 'Transcript' });
const searchBox = (page: Page) => page.getByRole('searchbox', { name: 'Search history' });
const showHistory = (page: Page) => button(page.getByRole('banner'), 'History').click();

async function search(page: Page, query: string, title: RegExp) {
  await searchBox(page).fill(query);
  await expect(listOf(page).getByRole('status')).toHaveText('1 found');
  await button(listOf(page), title).click();
}

async function choose(page: Page, item: string) {
  await button(panelOf(page), 'More').click();
  await page.getByRole('menuitem', { name: item }).click();
}

test('a conversation held outside Belay is found, shown, resumed and handed off', async ({ world, launch }) => {
  installPuppet(world);
  const model = await claudeFixture.install(world);
  const outside = promisify(execFile)(
    join(world.bin, 'claude'),
    ['-p', 'run: expr 4000 + 711', '--allowedTools', 'Bash'],
    {
      env: world.env,
      cwd: world.project,
    },
  );
  outside.child.stdin?.end();
  await outside;
  const page = await (await launch()).page();
  const [list, panel, transcript] = [listOf(page), panelOf(page), transcriptOf(page)];
  await showHistory(page);

  await searchBox(page).pressSequentially('471');
  await expect(list.locator('mark')).toHaveText(/^471/);
  await searchBox(page).press('Enter');
  const found = transcript.locator('[aria-current]');
  await expect(found.getByRole('button', { expanded: true })).toContainText('expr 4000 + 711');
  await expect(found.getByRole('figure', { name: 'Output' })).toHaveText('4711');
  await expect(transcript).toContainText('320 in');
  await expectAccessible(page);

  await test.step('a reply resumes it, and it asks before writing', async () => {
    model.requests.length = 0;
    await panel.getByRole('textbox', { name: 'Reply to Claude Code' }).fill('run: touch inside');
    await page.keyboard.press('Enter');
    await button(paneOf(page, 1), 'Show as transcript').click();
    await expect(transcript).toContainText('needs approval');
    await button(cardOf(page, 1), 'Allow once').click();
    await expect(transcript).toContainText('allowed by you');
    await expect(paneOf(page, 1)).toContainText('Succeeded');
    expect(existsSync(join(world.project, 'inside'))).toBe(true);
    expect(JSON.stringify(model.requests)).toContain('4711');
    await button(paneOf(page, 1), 'Show as terminal').click();
    await expect(outputOf(page, 1)).toContainText(/❯ run: expr 4000 \+ 711.*Resumed here.*touch inside/s);
    await expect(paneOf(page, 1).getByRole('heading')).toContainText('expr 4000');
  });

  await test.step('the run id finds it, as one conversation', async () => {
    await showHistory(page);
    await search(page, '#1', /expr 4000/);
    await expect(transcript).toContainText(/expr 4000 \+ 711.*touch inside.*allowed by you/s);
    await searchBox(page).clear();
    await expect(list.getByRole('status')).toHaveText('1 conversation');
  });

  await test.step('it goes on with another provider, or in its own terminal', async () => {
    await button(panel, 'Hand off to another provider').click();
    await dialogOf(page).getByLabel('Provider').selectOption(PUPPET);
    await button(dialogOf(page), 'Hand off').click();
    await expect(paneOf(page, 2)).toContainText('Took over from #1');
    await showHistory(page);
    await button(panel, 'Open in Claude Code’s terminal').click();
    await expect(page.getByRole('region', { name: /^Claude Code/ }).locator('.xterm-rows')).toContainText(/Claude/);
  });
});

test('a large history stays light, inert and tidy', async ({ world, launch }) => {
  const [shop, notes] = [world.folder('shop'), world.folder('notes')];
  const now = Date.now();
  const turns = Array.from({ length: 5000 }, (_, n) =>
    claudeTurn(shop, `Question ${n}`, n === 1234 ? 'A **quokka** ate it.' : `Answer ${n}.`, now - DAY),
  );
  writeClaudeSession(world, turns.join(''));
  for (let n = 1; n <= 150; n++) writeClaudeSession(world, claudeTurn(notes, `Note ${n}`, 'OK', now - (n + 10) * DAY));
  const markup = [
    '![a chart](http://127.0.0.1:9/chart.png) <img src="http://127.0.0.1:9/raw.png" onerror="document.title=1">',
    '<script>document.title = 1</script>',
    '[a script](javascript:document.title=1)',
    '```ts\nconst walrus = "tusk";\n```',
  ];
  const marked = writeClaudeSession(world, `{"broken\n${claudeTurn(shop, 'Markup <b>here</b>', markup.join('\n\n'))}`);
  const app = await launch();
  const page = await app.page();
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  const [list, panel, transcript] = [listOf(page), panelOf(page), transcriptOf(page)];
  const count = list.getByRole('status');
  await showHistory(page);

  await test.step('the list draws what is in sight, and loads more as it scrolls', async () => {
    await expect(count).toHaveText('152 conversations');
    await expect(async () => {
      await list.getByTestId('virtuoso-scroller').evaluate((scroller) => scroller.scrollBy(0, 100_000));
      await expect(button(list, /Note 150 /)).toBeVisible({ timeout: 500 });
    }).toPass();
    expect(await list.getByRole('button').count()).toBeLessThan(60);
  });

  await test.step('a hit opens at its message, among 10,000', async () => {
    await search(page, 'QUOKKA', /Question 0/);
    await expect(transcript.locator('[aria-current] strong')).toHaveText('quokka');
    await expect(transcript.getByText('quokka')).toBeInViewport();
    await page.keyboard.press('ControlOrMeta+F');
    await page.keyboard.type('answer 77.');
    await expect(transcript.getByText('Answer 77.')).toBeInViewport();
    await page.keyboard.press('Escape');
    await button(panel, 'Latest').click();
    await expect(transcript.getByText('Answer 4999.')).toBeInViewport();
    expect(await transcript.locator('[data-index]').count()).toBeLessThan(100);
  });

  await test.step('HTML stays text, nothing is fetched, and code is highlighted', async () => {
    await search(page, 'walrus', /Markup/);
    await expect(transcript.locator('.hljs-keyword')).toHaveText('const');
    await expect(transcript).toContainText(/Markup <b>here<\/b>.*\[image: a chart\] <img src.*<script>/s);
    await expect(page.getByRole('main').locator('img, script, a, b')).toHaveCount(0);
    expect(requests.filter((url) => !url.startsWith('belay:'))).toEqual([]);
    await expect(panel).toContainText('1 line of the CLI’s record could not be read');
    await expectAccessible(page);
    await button(page, /1 line skipped/).click();
    await expect(dialogOf(page)).toContainText(marked.path);
    await page.keyboard.press('Escape');
  });

  await test.step('a conversation outlives its file, and is exported and deleted', async () => {
    rmSync(marked.path);
    await expect(panel).toContainText('Not resumable.');
    await expect(list).toContainText('not resumable');
    await expect(panel.getByRole('textbox')).toHaveCount(0);
    const filePath = join(world.outside, 'export.md');
    await app.electron.evaluate(({ dialog }, chosen) => {
      dialog.showSaveDialog = async () => ({ canceled: false, filePath: chosen });
    }, filePath);
    await choose(page, 'Export as Markdown…');
    await expect(page.getByText(`Saved to ${filePath}`)).toBeVisible();
    expect(readFileSync(filePath, 'utf8')).toContain('const walrus');
    await choose(page, 'Delete for good…');
    await button(dialogOf(page), 'Delete for good').click();
    await expect(count).toHaveText('0 found');
    await searchBox(page).clear();
  });

  await test.step('filters narrow the list and the usage', async () => {
    await page.getByRole('combobox', { name: 'Date' }).selectOption('Past 7 days');
    await expect(count).toHaveText('1 conversation');
    await page.getByRole('tab', { name: 'Usage' }).click();
    const projects = page.getByRole('table', { name: 'Tokens by project' }).locator('tbody tr');
    await expect(projects).toHaveText(['shop60k–']);
    await button(page, 'Clear filters').click();
    await expect(projects).toHaveText(['shop60k–', 'notes1.8k–']);
    await expectAccessible(page);
    await page.getByRole('tab', { name: 'Conversations' }).click();
    await page.getByRole('combobox', { name: 'Project' }).selectOption(notes);
    await expect(count).toHaveText('150 conversations');
  });

  await test.step('a folder is left out', async () => {
    await searchBox(page).press('ArrowDown');
    await choose(page, 'Leave this folder out…');
    await expect(dialogOf(page)).toContainText('the 150 conversations');
    await button(dialogOf(page), 'Delete and leave out').click();
    await expect(count).toHaveText('0 conversations');
    await button(page, 'Clear filters').click();
    await button(page, 'Manage').click();
    await expect(page.getByRole('region', { name: 'Disk used' })).toContainText(/[\d.]+ MB for 1 conversation/);
  });

  await test.step('a sub-agent lies under its parent', async () => {
    const samples = join(REPO, 'test', 'history', 'samples', 'claude');
    cpSync(samples, join(world.home, '.claude', 'projects', 'samples'), { recursive: true });
    await showHistory(page);
    await expect(count).toHaveText('3 conversations');
    await expect(async () => {
      await searchBox(page).press('ArrowDown');
      await button(list, /Sub-agent/).click({ timeout: 2000 });
    }).toPass();
    await expect(panel).toContainText('A sub-agent takes no messages');
    await button(panel, 'Parent').click();
    await expect(panel).toContainText('1 sub-agent');
  });
});

test('a live transcript follows its end, unless the reader has scrolled away', async ({
  world,
  launch,
  connectMcp,
}) => {
  installPuppet(world);
  const page = await (await launch()).page();
  const ide = await connectMcp();
  const [first, second] = [join(world.home, 'first'), join(world.home, 'second')];
  const prompt = `until: ${first}\nflood: 0.01\nsay: ${'- '.repeat(9000)} deep!\nsay: halfway!\nuntil: ${second}\nsay: the very end`;
  const { id } = await callTool(ide, 'run_agent', { provider: PUPPET, cwd: world.project, prompt });
  const transcript = transcriptOf(page);
  await button(paneOf(page, id), 'Show as transcript').click();
  await expect(transcript).toContainText('until:');
  world.write(first, '');
  await expect(transcript.getByText('halfway!', { exact: true })).toBeInViewport();

  await transcript.press('Home');
  await expect(transcript.getByText('until:')).toBeInViewport();
  world.write(second, '');
  await settle(ide, id);
  await expect(paneOf(page, id)).toContainText('Succeeded');
  await expect(transcript.getByText('until:')).toBeInViewport();
  await button(paneOf(page, id), 'Latest').click();
  await expect(transcript.getByText('the very end', { exact: true })).toBeInViewport();
});
