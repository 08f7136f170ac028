import { strict as assert } from 'node:assert';
import { execFile } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { mcpClient, serve } from '../test/support/belay.ts';
import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { makeWorld } from '../test/support/world.ts';
import { makeRepository } from '../test/worktrees/repository.ts';
import { type Figure, interleavedMedians, ratioOf, timed } from './measure.ts';

const INSTALLED = join(import.meta.dirname, '..', 'node_modules');
/** Real packages that need no others. They are packed from Belay's own, so that no install waits for a network. */
const PACKAGES = [
  'zod',
  'yaml',
  'diff',
  'semver',
  'commander',
  'picomatch',
  'jsonc-parser',
  'smol-toml',
  'react',
  'zustand',
  'lucide-react',
];

export default async function (): Promise<Figure[]> {
  const world = makeWorld();
  try {
    const env = { ...world.env, npm_config_offline: 'true', npm_config_audit: 'false', npm_config_fund: 'false' };
    const run = (cwd: string, file: string, ...args: string[]) => promisify(execFile)(file, args, { cwd, env });
    const packed = world.folder('packed');
    for (const name of PACKAGES) {
      cpSync(join(INSTALLED, name), join(packed, name, 'package'), { recursive: true });
      await run(join(packed, name), 'tar', '-czf', join(packed, `${name}.tgz`), 'package');
    }
    const dependencies = Object.fromEntries(PACKAGES.map((name) => [name, `file:${join(packed, `${name}.tgz`)}`]));
    const manifest = JSON.stringify({ name: 'shop', dependencies });
    const { git, write } = makeRepository(world, { 'package.json': manifest, '.gitignore': 'node_modules\n.env\n' });
    await run(world.project, 'npm', 'install');
    // npm notes an archive's place from the project's, and the worktrees lie elsewhere.
    const lock = readFileSync(join(world.project, 'package-lock.json'), 'utf8');
    write('package-lock.json', lock.replace(/"file:(?:\.\.\/)+packed/g, `"file:${packed}`));
    write('.worktreeinclude', '.env\n');
    write('.env', 'COLOUR=blue\n');
    git('add', '.');
    git('commit', '-qm', 'Lock');
    installPuppet(world, { projects: { [world.project]: { setup: 'npm ci' } } });
    await serve(world);
    const { tool } = await mcpClient(world);

    let round = 0;
    const { ready, fresh } = await interleavedMedians(10, {
      async ready() {
        const task = { provider: PUPPET, prompt: 'say: hello', cwd: world.project, isolation: 'worktree' };
        let reply = { id: 0, cwd: '', warnings: [''] };
        const elapsed = await timed(async () => {
          reply = await tool('run_agent', { ...task, waitMs: 120_000 });
        });
        assert.deepEqual([reply.warnings, existsSync(join(reply.cwd, 'node_modules', 'zod'))], [[], true]);
        await tool('wait_for_completion', { id: reply.id, waitUntilExit: true });
        return elapsed;
      },
      async fresh() {
        const folder = join(world.root, `fresh-${++round}`);
        const elapsed = await timed(async () => {
          await run(world.project, 'git', 'worktree', 'add', '--quiet', folder);
          await run(folder, 'npm', 'ci');
        });
        return elapsed;
      },
    });
    const measure = 'A run in a ready worktree, until its answer';
    return [{ measure, beside: '`git worktree add` and `npm ci`', ...ratioOf(ready, fresh), target: { atMost: 0.5 } }];
  } finally {
    await world.dispose();
  }
}
