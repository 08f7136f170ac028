import { existsSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PUPPET } from '../support/fixtures/puppet.ts';
import { expectNothingLeft, hostOf, KINDS, useFarSide } from '../targets/puppet-target.ts';
import { makeRepository, TEN_LINES } from './repository.ts';

test.runIf(process.platform === 'linux')(
  'changes on a target are read there and handed off there, where a worktree is refused',
  async () => {
    const side = await useFarSide();
    const name = `it's "$HOME": a`;
    const project = join(side.itsFiles, name);
    side.world.write(join(project, 'a.txt'), '');
    const { write, git } = makeRepository({ ...side.world, project });
    write('a.txt', TEN_LINES.replace('line 1\n', 'mine\n'));
    truncateSync(write('large', ''), 200 * 1024 * 1024);
    const belay = await hostOf(side);
    const cwd = join(side.onlyThere, name);
    for (const kind of KINDS) {
      const { id } = await belay.run(kind, `exec: echo ${kind} >> a.txt; printf 'a\\0' > '${kind} é.bin'`, { cwd });
      const { sets } = await belay.call('changes.get', { id, fresh: true });
      const files = [
        { path: 'a.txt', additions: 1, deletions: 0 },
        { path: `${kind} é.bin`, kind: 'added', binary: true },
      ];
      expect(sets).toMatchObject([{ problem: null, files }]);
      expect(await belay.call('changes.diff', { id, turn: 1, path: 'a.txt' })).toContain(`\n+${kind}\n`);
      expect(await belay.call('changes.checkpoints', { id })).toMatchObject([
        { leftOut: ['large'] },
        { restorable: false },
      ]);
      const next = await belay.call('runs.handOff', { id, provider: PUPPET, prompt: 'say: mine' });
      expect(await belay.settle(next.id)).toMatchObject({ target: kind, cwd, answer: 'mine' });
      expect((await belay.events(next.id))[0]).toMatchObject({ text: expect.stringContaining('- modified a.txt') });
    }
    const cut = await belay.start('ssh', 'exec: touch begun\nhang:', { cwd });
    await expect.poll(() => existsSync(join(project, 'begun'))).toBe(true);
    side.relay.cut();
    await belay.settle(cut.id);
    const { sets } = await belay.call('changes.get', { id: cut.id });
    expect(sets[0]?.problem).toContain('The connection to ssh was lost');
    await expect(belay.start('ssh', 'say: x', { cwd, isolation: 'worktree' })).rejects.toThrow(/on this computer only/);
    expect(git('count-objects')).toMatch(/^3 objects/);
    await belay.host.stop();
    await expectNothingLeft(side);
  },
);
