// A day's work under `auto`, run for real on each CLI with a scripted model, and what confinement adds to a command.
import { strict as assert } from 'node:assert';
import { join } from 'node:path';
import { startHost } from '../src/main/host/host.ts';
import { type Access, ASK_FIRST, SANDBOXED } from '../src/shared/access.ts';
import type { Call } from '../src/shared/api/index.ts';
import { isResting } from '../src/shared/run-status.ts';
import type { Fixture } from '../test/support/fixture.ts';
import { claudeFixture } from '../test/support/fixtures/claude.ts';
import { codexFixture } from '../test/support/fixtures/codex.ts';
import { geminiFixture } from '../test/support/fixtures/gemini.ts';
import { opencodeFixture } from '../test/support/fixtures/opencode.ts';
import { makeWorld, type World } from '../test/support/world.ts';
import { makeRepository } from '../test/worktrees/repository.ts';
import { type Figure, interleavedMedians, ratioOf, timed } from './measure.ts';

/** Its card is denied, so nothing is looked up. */
const FETCH = 'curl -s http://new.invalid/';
const PROJECT = {
  'package.json': JSON.stringify({
    name: 'shop',
    version: '1.0.0',
    scripts: { test: 'node serve.cjs', build: 'sh build.sh' },
  }),
  '.gitignore': 'dist\nnode_modules\n',
  'build.sh': 'mkdir -p dist && cat src/* > dist/all.js\n',
  'src/cart.js': 'exports.total = () => 0; // TODO\n',
  'serve.cjs': `const http = require('http');
const server = http.createServer((_, reply) => reply.end()).listen(0, '127.0.0.1', () =>
  http.get({ host: '127.0.0.1', port: server.address().port }, () => process.exit(0)));\n`,
};

function dayIn({ project }: World, { provider }: Fixture): string[] {
  const run = (...commands: string[]) => commands.map((command) => `run: ${command}`);
  const write = (path: string) => `write: ${join(project, path)} exports.ready=true`;
  return [
    ...run('git status --short', 'git log --oneline -5', 'ls -la src', 'cat package.json', 'grep -rn TODO src'),
    ...run("find . -name '*.js' | head -20", 'git checkout -b tax'),
    write('src/tax.js'),
    ...run('node --check src/tax.js', 'npm test 2>&1 | tail -20', "sed -i.bak 's/TODO/done/' src/cart.js"),
    ...run('rm src/cart.js.bak', 'mkdir -p test/data'),
    write('test/tax.js'),
    ...run('node test/tax.js', 'npm run build', 'wc -c dist/all.js', 'cp dist/all.js "$(mktemp)"', 'git diff --stat'),
    ...run('git add -A', 'git commit -qm "Add tax"', 'git mv src/tax.js src/vat.js'),
    write('NOTES.md'),
    ...run('npm install --offline --no-audit', 'rm -r dist', 'cd src && node -e "require(\'./vat.js\')"'),
    ...run('git add -A && git commit -qm "Rename tax"', 'git show --stat HEAD', 'git push -q origin tax'),
    // Codex's sandbox has no card for a host, so its model asks to leave.
    `${provider.id === 'codex' ? 'escalate' : 'run'}: ${FETCH}`,
  ];
}

/** Answers the cards of a turn, and returns what they were about. */
async function finishTurn(call: Call, id: number): Promise<string[]> {
  const cards: string[] = [];
  for (let seen: object = { runs: -1, approvals: -1 }; ; ) {
    const { runs, approvals } = await call('host.watch', seen);
    seen = { runs, approvals };
    for (const { id: card, request } of await call('approvals.pending')) {
      const about = JSON.stringify(request);
      cards.push(about);
      await call('approvals.decide', {
        id: card,
        decision: { verdict: about.includes('.invalid') ? 'deny' : 'allow' },
      });
    }
    if (isResting((await call('runs.get', { id })).status)) return cards;
  }
}

async function cardsOfDay(call: Call, world: World, fixture: Fixture): Promise<Figure> {
  const { id: provider, label } = fixture.provider;
  const { git } = makeRepository(world, PROJECT);
  const remote = join(world.outside, 'remote.git');
  world.write(join(world.home, '.gitconfig'), '[user]\nname = A\nemail = a@example.test\n');
  git('init', '-q', '--bare', remote);
  git('remote', 'add', 'origin', remote);

  const day = dayIn(world, fixture);
  const { id } = await call('runs.start', {
    provider,
    cwd: world.project,
    prompt: 'say: Ready.',
    ...SANDBOXED,
    keepOpen: true,
  });
  const cards = await finishTurn(call, id);
  for (const prompt of day) {
    const after = (await call('runs.send', { id, prompt })).lastSeq;
    cards.push(...(await finishTurn(call, id)));
    if (prompt.endsWith(FETCH)) continue;
    // Few cards would mean nothing if the work had been blocked.
    const events = await call('runs.events', { id, after });
    const results = events.flatMap(({ event }) => (event.type === 'tool-result' ? event : []));
    assert.equal(results.at(-1)?.status, 'ok', `${label}, ${prompt}: ${JSON.stringify(events)}`);
  }
  await call('runs.stop', { id });
  assert.equal(git('-C', remote, 'log', '--format=%s', 'tax'), 'Rename tax\nAdd tax\nStart');
  if (cards.length > 2) console.error(cards.join('\n'));
  return {
    measure: `Cards in a day of ${day.length} actions, ${label}`,
    beside: 'One day',
    detail: `${cards.length} / 1`,
    ratio: cards.length,
    target: { atMost: 2 },
  };
}

async function costOfConfinement(call: Call, world: World, { provider }: Fixture): Promise<Figure> {
  async function turnAt(access: Access): Promise<() => Promise<number>> {
    const cwd = world.folder(access.approvals);
    const { id } = await call('runs.start', {
      provider: provider.id,
      cwd,
      prompt: 'say: Ready.',
      ...access,
      keepOpen: true,
    });
    async function rest(): Promise<void> {
      const { status, error } = await call('runs.wait', { id, timeoutMs: 120_000 });
      assert.equal(status, 'idle', `${provider.label}: ${error?.message}`);
    }
    await rest();
    return () => timed(() => call('runs.send', { id, prompt: 'run: touch made' }).then(rest));
  }
  // Not full access, which Claude Code refuses as root.
  const match = { kind: 'exact', command: 'touch made' } as const;
  const scope = { kind: 'project', folder: world.folder(ASK_FIRST.approvals) } as const;
  await call('rules.save', { draft: { effect: 'allow', match, scope, expiresAt: null } });
  const { confined, bare } = await interleavedMedians(7, {
    confined: await turnAt(SANDBOXED),
    bare: await turnAt(ASK_FIRST),
  });
  return {
    measure: `Milliseconds that confinement adds to a command, ${provider.label}`,
    beside: 'The same turn, allowed by a rule',
    detail: ratioOf(confined, bare).detail,
    ratio: confined - bare,
    target: { atMost: 150 },
  };
}

export async function measureSandboxedDay(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const fixture of [codexFixture, claudeFixture, geminiFixture, opencodeFixture]) {
    const world = makeWorld();
    try {
      await fixture.install(world);
      const host = await startHost({ dataFolder: world.dataFolder, env: world.env, mode: 'desktop' });
      world.onDispose(() => host.stop());
      const { call } = host.connect({ kind: 'window' });
      figures.push(await cardsOfDay(call, world, fixture), await costOfConfinement(call, world, fixture));
    } finally {
      await world.dispose();
    }
  }
  return figures;
}
