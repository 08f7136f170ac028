import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { type Access, ASK_FIRST, READ_ONLY } from '../../src/shared/access.ts';
import type { RunRequest } from '../../src/shared/run.ts';
import { installPuppet, PUPPET } from '../support/fixtures/puppet.ts';
import { repositoryHost } from '../worktrees/support.ts';

const UNBOUNDED: Access = { sandbox: 'danger-full-access', approvals: 'auto' };

describe("a project's level", () => {
  test('is the default and the ceiling of an IDE, for runs that stay within the project', async () => {
    const { world, host, call, settle, nextApproval } = await repositoryHost();
    const [inner, outside] = [world.folder('home', 'project', 'inner'), world.folder('outside')];
    const [plain, guarded] = [world.folder('home', 'project', 'plain'), world.folder('home', 'project', 'inner', 'a')];
    symlinkSync(world.project, join(world.home, 'link'), 'junction');
    const projects = {
      '~/link': { access: UNBOUNDED, check: 'npm test' },
      [guarded]: { access: ASK_FIRST },
      [plain]: { check: 'make' },
      '~/gone': { run: 'x' },
    };
    installPuppet(world, { projects, clientCeilings: { limited: ASK_FIRST } });
    const start = (request: Partial<RunRequest>, name = 'ide') =>
      host
        .connect({ kind: 'mcp', name })
        .call('runs.start', { provider: PUPPET, prompt: 'say: hi', cwd: plain, ...request });
    const levelOf = async (...args: Parameters<typeof start>) => {
      const { status, options } = await settle((await start(...args)).id);
      expect(status).toBe('succeeded');
      return options.access;
    };

    expect(await levelOf({})).toEqual(UNBOUNDED);
    expect(await levelOf({ isolation: 'worktree' })).toEqual(UNBOUNDED);
    expect(await levelOf({}, 'limited')).toEqual(ASK_FIRST);
    for (const request of [{ cwd: outside }, { addDirs: [outside] }, { cwd: guarded }, { cwd: inner }]) {
      expect(await levelOf(request)).toEqual(ASK_FIRST);
    }
    const wide = await start({ ...UNBOUNDED, addDirs: [outside] });
    expect((await nextApproval(wide.id)).request).toMatchObject({ kind: 'access', ceiling: ASK_FIRST });

    expect((await call('settings.get')).warnings).toEqual([expect.stringContaining('~/gone, which is not a folder')]);
    expect(await call('projects.list')).toContainEqual(
      expect.objectContaining({
        access: UNBOUNDED,
        scripts: { check: { command: 'npm test', folder: world.project } },
      }),
    );

    // One more folder is no way around a narrow level.
    installPuppet(world, { projects: { [world.project]: { access: READ_ONLY } } });
    const around = await start({ ...ASK_FIRST, cwd: outside, addDirs: [plain] });
    expect((await nextApproval(around.id)).request).toMatchObject({ kind: 'access', ceiling: READ_ONLY });
  });
});
