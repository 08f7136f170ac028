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
    'package.json': '{ "type": "module" }\n',
    'test/refund.test.js': `import assert from 'node:assert';
import test from 'node:test';
import { refund } from '../src/refund.js';

test('a refund is in cents', () => assert.equal(refund([1.5, 2]), 350));
test('half a cent goes to the customer', () => assert.equal(refund([0.335, 0.335, 0.335]), 101));
test('so does half a cent of one line', () => assert.equal(refund([1.005]), 101));
`,
    'src/charge.js': 'export const charge = (gateway, order) => gateway.charge(order.total, { key: order.id });\n',
    'src/refund.js': `/** The lines are in euros, and the refund is in cents. */
export function refund(lines) {
  return lines.reduce((sum, line) => sum + Math.round(line * 100), 0);
}
`,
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

const SANDBOXED = { access: { sandbox: 'workspace-write', approvals: 'auto' }, check: 'node --test' };

/** For `projects` in the settings. docs-site keeps the default level, which asks before each write. */
export const PROJECT_SETTINGS = { '~/code/shop-api': SANDBOXED, '~/code/payments': SANDBOXED };

/** Git repositories, each with an `origin` in ~/remotes, which is outside every agent's sandbox. */
export function writeProjects(world: World): void {
  world.write(join(world.home, '.gitconfig'), '[user]\nname = Demo\nemail = demo@example.invalid\n');
  for (const [project, files] of Object.entries(PROJECTS)) {
    const cwd = projectFolder(world, project);
    const git = (...args: string[]) => execFileSync('git', args, { cwd, env: world.env });
    const origin = join(world.home, 'remotes', `${project}.git`);
    for (const [path, content] of Object.entries(files)) world.write(join(cwd, path), content);
    for (const command of ['init -q -b main', 'add .', 'commit -qm Start']) git(...command.split(' '));
    git('init', '-q', '--bare', '-b', 'main', origin);
    git('remote', 'add', 'origin', origin);
    git('push', '-qu', 'origin', 'main');
  }
}
