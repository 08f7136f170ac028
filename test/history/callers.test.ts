import { readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connectToHost } from '../../src/client/connection.ts';
import { puppetWorld } from '../host/puppet-host.ts';
import { BELAY, belay, mcpClient } from '../support/belay.ts';
import { PUPPET } from '../support/fixtures/puppet.ts';
import { makeRepository } from '../worktrees/repository.ts';
import { useHistory } from './use-history.ts';

/** One conversation in the project, one under it, and one in a folder whose name begins the same. */
async function twoProjects() {
  const history = await useHistory(puppetWorld());
  const { world, talk } = history;
  const other = world.folder('home', 'project-two');
  const own = talk('Own walrus', 'In the sea', { at: Date.now() - 1000 });
  talk('Nested walrus', 'OK', { cwd: world.folder('home', 'project', 'part'), at: Date.now() - 2000 });
  const foreign = talk('Foreign walrus', 'Classified', { cwd: other, at: Date.now() - 3000 });
  return { ...history, other, own, foreign };
}

const titlesOf = ({ hits }: { hits: { title: string }[] }) => hits.map(({ title }) => title);

test('an MCP client sees only its own project, until the user allows more', async () => {
  const { world, call, read, other, own, foreign } = await twoProjects();
  const { tool } = await mcpClient(world);
  const search = (input: object = {}) => tool('search_history', { query: 'walrus', ...input });

  const found = await search();
  expect(titlesOf(found)).toEqual(['Own walrus', 'Nested walrus']);
  expect(found.hits[0]).toMatchObject({ conversationId: own.id, provider: 'claude', snippet: 'Own walrus', seq: 1 });
  expect(await search({ query: '', limit: 1 })).toMatchObject({ hits: [{ title: 'Own walrus' }], nextOffset: 1 });
  expect(await tool('read_conversation', { id: found.hits[0].id })).toMatchObject({
    text: expect.stringContaining('In the sea'),
    resumable: true,
    next: null,
  });

  symlinkSync(other, join(world.project, 'link'));
  for (const project of [other, world.home, `${world.project}/../project-two`, join(world.project, 'link')]) {
    expect(await search({ project })).toMatchObject({ isError: true, error: expect.stringContaining('historyAccess') });
  }
  expect((await search({ project: 'part' })).error).toContain('absolute');
  expect((await search({ query: foreign.id })).hits).toEqual([]);
  const { id } = await read(foreign.id);
  for (const ref of [{ id }, { conversationId: foreign.id }]) {
    expect((await tool('read_conversation', ref)).error).toContain('no conversation');
  }

  await call('settings.update', { historyAccess: { 'another-ide': ['*'] } });
  expect((await search({ project: other })).isError).toBe(true);
  await call('settings.update', { historyAccess: { 'test-ide': ['~/project-two'] } });
  expect(titlesOf(await search({ project: other }))).toEqual(['Foreign walrus']);
  expect((await tool('read_conversation', { id, project: other })).text).toContain('Classified');
  expect((await search({ project: world.home })).isError).toBe(true);
});

test("one of Belay's agents sees only its run's folder, by MCP or the command line, and only the window deletes", async () => {
  const { world, run, read, other, own } = await twoProjects();
  const answer = async (prompt: string, cwd = world.project) => (await run({ provider: PUPPET, prompt, cwd })).answer;
  const byMcp = await answer('mcp: search_history {"query":"walrus"}');
  const byCommand = await answer(`exec: cd ${other} && node ${BELAY} history search walrus`);
  for (const text of [byMcp, byCommand]) {
    expect(text).toContain('Own walrus');
    expect(text).not.toContain('Foreign');
  }
  // Every project lies under the home folder.
  expect(await answer('mcp: search_history {"query":"Classified"}', world.home)).not.toContain('project-two');

  const script = await connectToHost(world.dataFolder, 'terminal');
  world.onDispose(script.close);
  await expect(script.call('history.delete', { id: (await read(own.id)).id })).rejects.toThrow("Only Belay's window");
});

test('a run in a worktree belongs to its project, and one on another machine does not', async () => {
  const world = puppetWorld({ targets: { far: { command: ['env'] } } });
  makeRepository(world);
  const { call, run, talk, search } = await useHistory(world);
  talk('Own walrus');
  const prompt = 'mcp: search_history {"query":"walrus"}';
  const isolated = await run({ provider: PUPPET, prompt, isolation: 'worktree' });
  expect(isolated.answer).toContain('Own walrus');
  const far = await run({ provider: PUPPET, prompt: 'say: walrus', target: 'far' });

  const { tool } = await mcpClient(world);
  const { hits } = await tool('search_history', { query: 'walrus' });
  expect(hits).toMatchObject([{ runId: isolated.id, cwd: isolated.cwd }, { title: 'Own walrus' }]);
  expect((await search('walrus'))[0]).toMatchObject({ runId: far.id, target: 'far', cwd: world.project });
  expect((await call('history.facets', {})).projects).toEqual([{ value: world.project, count: 3 }]);
});

test('read_conversation pages through a message that is longer than a reply', async () => {
  const { world, talk } = await useHistory();
  const lines = Array.from({ length: 5000 }, (_, index) => `line ${index} "of" many`);
  const { id: conversationId } = talk('Long', [...lines, 'y'.repeat(100_000)].join('\n'));
  const { tool } = await mcpClient(world);
  const pages: string[] = [];
  for (let next = {}; next; ) {
    const page = await tool('read_conversation', { conversationId, ...next });
    pages.push(page.text);
    next = page.next;
    expect(pages.length).toBeLessThan(20);
  }
  expect(pages.join('\n').match(/line \d+ "of" many/g)).toEqual(lines);
  expect(pages.join('').match(/y{2,}/g)?.join('')).toHaveLength(100_000);
});

test('belay history syncs, searches, shows and exports every project', async () => {
  const { world, talk, other, own } = await twoProjects();
  const history = (...args: string[]) => belay(world, ['history', ...args]);
  const json = async (...args: string[]) => JSON.parse((await history(...args, '--json')).stdout);
  const answer = '```\n<img src="http://127.0.0.1/x">\n# Heading \x1b]0;title\x07\x1b[2J';
  const { id } = talk('Odd \x1b[2Jtext', answer, { at: new Date(2026, 0, 31, 23).getTime() });

  expect((await history('sync')).stdout).toMatch(/^4 conversations, [\d.]+ MB on disk/);
  const found = await json('search', 'walrus');
  expect(titlesOf(found)).toEqual(['Own walrus', 'Nested walrus', 'Foreign walrus']);
  expect(found.hits[0]).toMatchObject({ conversationId: own.id, provider: 'claude', snippet: 'Own walrus' });
  expect(titlesOf(await json('search', 'walrus', '-C', other))).toEqual(['Foreign walrus']);
  expect((await json('search', '--since', '2026-01-31', '--until', '2026-01-31')).hits).toMatchObject([
    { conversationId: id },
  ]);

  const shown = (await history('show', id)).stdout;
  expect(shown).toContain(`belay run -p claude --conversation ${id}`);
  expect(shown).toContain('# Heading');
  expect(shown + (await history('search', 'heading')).stdout).not.toContain('\x1b');
  expect((await json('export', id)).conversations[0].events[1].event.text).toBe(answer);

  const file = join(world.root, 'out.md');
  await history('export', id, '-o', file);
  expect(readFileSync(file, 'utf8')).toContain('````text\n```\n<img src="http://127.0.0.1/x">\n# Heading\n````');
  expect(statSync(file).mode & 0o777).toBe(0o600);
  for (const [args, cause] of [
    [['export', own.id, '-o', file], 'exists'],
    [['show', 'run:99'], 'no conversation of run 99'],
    [['search', '--since', '2026-02-30'], 'Give a day'],
  ] as const) {
    expect(await history(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  }
});

test('a conversation whose file is gone is handed to another provider, which asks before it writes', async () => {
  const { world, call, read, settle, events, own } = await twoProjects();
  const { id } = await read(own.id);
  rmSync(own.path);
  expect((await read(own.id)).sourceGone).toBe(true);
  const next = await call('history.handOff', { id, provider: PUPPET, prompt: 'Go on.\nsay: taken over' });
  expect(await settle(next.id)).toMatchObject({
    cwd: world.project,
    answer: expect.stringContaining('taken over'),
    options: { access: { sandbox: 'workspace-write', approvals: 'ask' } },
  });
  expect((await events(next.id))[0]).toMatchObject({ text: expect.stringMatching(/Own walrus.*In the sea/s) });
});
