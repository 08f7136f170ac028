// npm run soak [-- RUNS SEED KILLS]: the host killed under connected clients; then many runs through random stops and
// kills, and an audit of what was recorded and done. With 0 runs, only the first part.
import { strict as assert } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import fc from 'fast-check';
import { readProcessTable, readProcFile } from '../src/main/machines/process/process-table.ts';
import { signal } from '../src/main/machines/process/tree.ts';
import { hasEnded, type RunStatus } from '../src/shared/run-status.ts';
import { belay, mcpClient, pidIn } from '../test/support/belay.ts';
import { codexFixture } from '../test/support/fixtures/codex.ts';
import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { makeWorld } from '../test/support/world.ts';
import { soakHostKills } from './host-kills.ts';
import { median } from './measure.ts';
import { type Memory, weighedHost } from './weighed-host.ts';

if (process.platform !== 'linux') throw new Error('The soak looks for orphans in /proc, so it needs Linux.');

const [total = 1000, seed = 1, kills = 100] = process.argv.slice(2).map(Number);
await soakHostKills(kills);
if (total === 0) process.exit();

const AT_ONCE = 50;
/** All in the first half, so that one host lives long enough for a leak to show. */
const HOST_KILLS = [0.1, 0.2, 0.3, 0.4].map((share) => Math.round(total * share));
const MAX_GROWTH = 1.15;

const EXPECTED = {
  allow: 'succeeded',
  'allow twice': 'succeeded',
  'kill client': 'succeeded',
  'allow, undo and redo': 'succeeded',
  'interrupt with a message': 'succeeded',
  'steer Codex': 'succeeded',
  deny: 'blocked',
  'stop at once': 'cancelled',
  'stop at card': 'cancelled',
  'kill agent': 'failed',
} satisfies Record<string, RunStatus>;
type Fate = keyof typeof EXPECTED;

const fates = fc.sample(fc.noBias(fc.constantFrom(...(Object.keys(EXPECTED) as Fate[]))), { numRuns: total, seed });
const world = makeWorld({ spares: true });
installPuppet(world, { maxRuns: AT_ONCE });
await codexFixture.install(world);
let current = weighedHost(world);
/** A bridge that found no host would start one of its own, so none may be on its way when the host is killed. */
const connecting = new Set<Promise<unknown>>();
/** The id of each run whose start was acknowledged. */
const ids = new Map<number, number>();
const cutOff = new Set<number>();
const answers = new Map<number, string>();
const samples: Memory[] = [];
const folderOf = (index: number) => world.folder('runs', String(index));

async function live(index: number, fate: Fate, { call }: Awaited<typeof current>) {
  const cwd = folderOf(index);
  const prompt = 'pid: agent\ndetach: grandchild\nrun: echo ran >> proof';
  // A spare process does not work in the run's folder itself, which its commands can see.
  const ofCodex = { provider: 'codex', prompt: 'run: echo ran >> proof; readlink /proc/$PPID/cwd > parent' };
  const request = { ...(fate === 'steer Codex' ? ofCodex : { provider: PUPPET, prompt }), cwd };
  if (fate === 'allow, undo and redo') execFileSync('git', ['init', '--quiet'], { cwd, env: world.env });
  let id: number;
  if (fate === 'kill client') {
    const connection = mcpClient(world);
    connecting.add(connection);
    const { client, tool } = await connection.finally(() => connecting.delete(connection));
    const reply = await tool('run_agent', request);
    id = reply.id ?? assert.fail(JSON.stringify(reply));
    tool('wait_for_completion', { id }).catch(() => {});
    signal((client.transport as StdioClientTransport).pid as number, 'SIGKILL');
  } else ({ id } = await call('runs.start', request));
  ids.set(index, id);
  if (fate === 'stop at once') return call('runs.stop', { id });

  const cardOf = async () => (await call('approvals.pending')).find(({ runId }) => runId === id);
  let card = await cardOf();
  for (; !card; card = await cardOf()) {
    const { status, error } = await call('runs.wait', { id, timeoutMs: 250 });
    assert.ok(!hasEnded(status), `run ${id} is ${status} and its card never came: ${error?.message}`);
  }
  const cardId = card.id;
  async function answer(verdict: 'allow' | 'deny') {
    await call('approvals.decide', { id: cardId, decision: { verdict } });
    assert.ok(!answers.has(cardId), `approval ${cardId} was answered twice`);
    answers.set(cardId, verdict === 'allow' ? 'allowed' : 'denied');
  }
  const steer = () => call('runs.send', { id, prompt: 'say: steered', when: 'now' });
  if (fate === 'interrupt with a message') await steer();
  else if (fate === 'steer Codex') await steer().then(() => answer('allow'));
  else if (fate === 'stop at card') await call('runs.stop', { id });
  else if (fate === 'kill agent') signal(pidIn(join(cwd, 'agent')), 'SIGKILL');
  else if (fate === 'allow twice') await Promise.all([answer('allow'), assert.rejects(answer('allow'), /no longer/)]);
  else await answer(fate === 'deny' ? 'deny' : 'allow');
  await call('runs.wait', { id, timeoutMs: 300_000, untilExit: true });
  if (fate !== 'allow, undo and redo') return;
  await call('undo.apply', { id });
  assert.ok(!existsSync(join(cwd, 'proof')), `run ${id} was not undone`);
  await call('undo.redo', { id });
}

let finished = 0;
async function work(queue: IterableIterator<[number, Fate]>) {
  for (const [index, fate] of queue) {
    if (HOST_KILLS.includes(index)) {
      current = current.then(async (dying) => {
        await Promise.all(connecting);
        await dying.kill('SIGKILL');
        await expectNoOrphans();
        return weighedHost(world);
      });
    }
    // A start that the host's death left unanswered is made again.
    while (!ids.has(index)) {
      const used = current;
      await live(index, fate, await used).catch((error) => {
        if (used === current) throw error;
      });
      if (used !== current && ids.has(index)) cutOff.add(index);
    }
    if (index > total / 2 && index % 10 === 0) samples.push(await (await current).weigh());
    if (++finished % 100 === 0) console.log(`${finished} runs`);
  }
}

async function expectNoOrphans() {
  const marked = async () =>
    (await readProcessTable()).filter(({ pid, marker }) => marker && readProcFile(pid, 'environ').includes(world.root));
  for (let tries = 0; (await marked()).length > 0; tries++) {
    assert.ok(tries < 100, `orphans: ${(await marked()).map(({ pid }) => pid)}`);
    await sleep(100);
  }
}

async function audit() {
  const { call } = await current;
  const counts: Record<string, number> = {};
  let onSpares = 0;
  assert.deepEqual(await call('approvals.pending'), []);
  for (const [index, fate] of fates.entries()) {
    const run = await call('runs.get', { id: ids.get(index) });
    const story = `run ${run.id} (${fate}) is ${run.status}: ${run.error?.message}`;
    counts[run.status] = (counts[run.status] ?? 0) + 1;
    assert.ok(run.status === EXPECTED[fate] || (cutOff.has(index) && run.status === 'interrupted'), story);

    const log = await call('approvals.log', { runId: run.id });
    const events = (await call('runs.events', { id: run.id, after: 0 })).map(({ event }) => event);
    for (const asked of events.filter((event) => event.type === 'approval')) {
      const decisions = events.filter((event) => event.type === 'decision' && event.approvalId === asked.approvalId);
      assert.deepEqual([decisions.length, log.length], [1, 1], story);
    }
    for (const { approvalId, outcome } of log) assert.equal(outcome, answers.get(approvalId) ?? outcome, story);
    const proof = join(folderOf(index), 'proof');
    const ran = existsSync(proof) ? readFileSync(proof, 'utf8') : '';
    const mayHaveRun = log[0]?.outcome === 'allowed';
    const isSteered = fate === 'steer Codex' || fate === 'interrupt with a message';
    if (isSteered && run.status === 'succeeded') assert.equal(run.answer, 'steered', story);
    const mayLackProof = fate === 'interrupt with a message' || (fate === 'allow, undo and redo' && cutOff.has(index));
    const parent = join(folderOf(index), 'parent');
    if (existsSync(parent) && readFileSync(parent, 'utf8').startsWith(world.dataFolder)) onSpares++;
    assert.ok(
      ran === '' ? run.status !== 'succeeded' || mayLackProof : ran === 'ran\n' && mayHaveRun,
      `${story}; its command left "${ran}"`,
    );
  }
  assert.ok(onSpares > 0, 'no run had a spare process');
  return { ...counts, onSpares };
}

try {
  const queue = fates.entries();
  await Promise.all(Array.from({ length: AT_ONCE }, () => work(queue)));
  // A change of settings ends the spare.
  await (await current).call('settings.update', { graceSec: 10 });
  await expectNoOrphans();
  console.log(await audit());
  for (const kind of ['heap', 'resident'] as const) {
    const sizes = samples.map((sample) => sample[kind] / 2 ** 20);
    const third = Math.floor(sizes.length / 3);
    const [early, late] = [median(sizes.slice(third, 2 * third)), median(sizes.slice(2 * third))];
    console.log(`Host memory, ${kind}: ${early.toFixed(1)} MB, then ${late.toFixed(1)} MB`);
    assert.ok(late <= early * MAX_GROWTH, 'the host keeps growing');
  }
  console.log(
    `${total} runs and ${HOST_KILLS.length} host kills: no wrong status, no approval lost or answered twice, no orphan.`,
  );
} finally {
  await belay(world, ['quit']);
  await world.dispose();
}
