import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { claudeFixture } from '../support/fixtures/claude.ts';
import { codexConfigPath, codexFixture, configureCodex } from '../support/fixtures/codex.ts';
import { geminiFixture } from '../support/fixtures/gemini.ts';
import { opencodeFixture } from '../support/fixtures/opencode.ts';
import { useFixture } from '../support/host.ts';
import { makeRepository } from './repository.ts';

test.each([
  ['Claude Code', claudeFixture],
  ['Codex', codexFixture],
  ['Gemini CLI', geminiFixture],
  ['OpenCode', opencodeFixture],
])(
  "%s edits a worktree under the project's rule, leaves the checkout alone, and hears of an undo",
  async (_, fixture) => {
    const belay = await useFixture(fixture);
    const { git } = makeRepository(belay.world);
    const folder = belay.world.project;
    await belay.call('rules.save', {
      draft: { effect: 'allow', match: { kind: 'edits', folder }, scope: { kind: 'project', folder }, expiresAt: null },
    });
    const { id, cwd } = await belay.run({ prompt: 'say: ready', isolation: 'worktree', keepOpen: true });
    await belay.send(id, `write: ${join(cwd, 'new.txt')} hello`);
    expect((await belay.call('changes.get', { id })).sets[0]?.files).toMatchObject([{ path: 'new.txt' }]);
    expect(git('status', '--short')).toBe('');

    expect((await belay.call('undo.apply', { id })).files).toMatchObject([{ path: 'new.txt', unnamed: false }]);
    await belay.send(id, 'say: again');
    expect(JSON.stringify(belay.model.requests)).toContain('undid the file changes of turn 2: new.txt');
  },
);

test("a worktree has the trust that its project has in Belay, whatever Codex's own is", async () => {
  const belay = await useFixture(codexFixture, (world) => {
    makeRepository(world, { '.codex/config.toml': stringify({ developer_instructions: 'MARK-project' }) });
    configureCodex(world, { projects: { [world.project]: { trust_level: 'trusted' } } });
  });
  const { world, model, call } = belay;
  async function loadsSettings(trustedFolders: string[]) {
    await call('settings.update', { trustedFolders });
    const config = readFileSync(codexConfigPath(world), 'utf8');
    const run = await belay.run({ prompt: 'say: hi', isolation: 'worktree', approvals: 'auto' });
    expect([run.answer, readFileSync(codexConfigPath(world), 'utf8')]).toEqual(['hi', config]);
    return JSON.stringify(model.requests.at(-1)?.body).includes('MARK-project');
  }
  expect(await loadsSettings([world.dataFolder])).toBe(false);
  configureCodex(world, { projects: {} });
  expect(await loadsSettings([world.project])).toBe(true);
});
