import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { World } from '../test/support/world.ts';

const PROJECTS = {
  'shop-api': {
    'package.json': '{ "type": "module" }\n',
    'src/expiry.js': 'export const hasExpired = (cart, now) => now > cart.expiresAt;\n',
    'src/limiter.js': 'export const keyOf = (request) => request.user.id;\n',
    'test/expiry.test.js': `import assert from 'node:assert';
import test from 'node:test';
import { hasExpired } from '../src/expiry.js';

test('a cart lasts until its deadline', () => assert(!hasExpired({ expiresAt: 5 }, 5)));
`,
  },
  payments: {
    'src/charge.js': 'export const charge = (gateway, order) => gateway.charge(order.total, { key: order.id });\n',
    'src/refund.js': 'export const refund = (lines) => lines.reduce((sum, line) => sum + Math.round(line * 100), 0);\n',
    'src/retry.js': 'export const retry = (work) => work().catch(() => retry(work));\n',
    'src/webhook.js': 'export const onEvent = (request, ledger) => ledger.record(JSON.parse(request.body));\n',
    'src/ledger.js': 'export const balance = (entries) => entries.reduce((sum, { cents }) => sum + cents, 0);\n',
  },
  'docs-site': {
    'package.json': '{ "engines": { "node": ">=24" } }\n',
    'docs/install.md': '# Install\n\nRequires Node 18 or later.\n',
  },
};

export type Project = keyof typeof PROJECTS;

export const projectFolder = (world: World, project: string) => join(world.home, 'code', project);

/** Git repositories, so that Changes and worktrees have something to work with. */
export function writeProjects(world: World): void {
  world.write(join(world.home, '.gitconfig'), '[user]\nname = Demo\nemail = demo@example.invalid\n');
  for (const [project, files] of Object.entries(PROJECTS)) {
    const cwd = projectFolder(world, project);
    for (const [path, content] of Object.entries(files)) world.write(join(cwd, path), content);
    for (const command of ['init -q -b main', 'add .', 'commit -qm Start']) {
      execFileSync('git', command.split(' '), { cwd, env: world.env });
    }
  }
}
