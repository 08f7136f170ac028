// Opt-in: see docs/tested.md.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { belay } from '../support/belay.ts';
import { codexFixture } from '../support/fixtures/codex.ts';
import { useWorld } from '../support/host.ts';
import { leftOnTarget, setTargets, splitWorld, startSshd } from '../targets/far-side.ts';
import { writeSandboxPlugin } from './real-plugin.ts';
import { type Paperclip, SLOWLY, startPaperclip } from './real-server.ts';
import { makeSandbox } from './sandbox.ts';

const { BELAY_LIVE_PAPERCLIP: prefix = '' } = process.env;
/** Codex's sandbox would keep the agent from Paperclip's API. */
const ACCESS = { sandbox: 'danger-full-access', approvals: 'auto' };

/** A step of the scripted model that closes the task, as the agent and with the run's own identity. */
const CLOSE_TASK = [
  'run: pwd >>seen; curl -sf -o /dev/null -X PATCH "$PAPERCLIP_API_URL/api/issues/$PAPERCLIP_TASK_ID"',
  '-H "Authorization: Bearer $PAPERCLIP_API_KEY" -H "X-Paperclip-Run-Id: $PAPERCLIP_RUN_ID"',
  `-H content-type:application/json -d '{"status":"done","comment":"Finished"}'; exit`,
].join(' ');

type Model = Awaited<ReturnType<typeof codexFixture.install>>;

/** A new agent closes a task, a person reopens it, and the agent closes it again in the same conversation. */
async function expectTwoHeartbeats(
  { api, hire, assign, heartbeat }: Paperclip,
  model: Model,
  config: object,
  rest = {},
) {
  const worker = await hire('Worker', { ...config, ...ACCESS }, rest);
  const task = await assign(worker, CLOSE_TASK);
  const first = await heartbeat(worker, 1);
  expect(first).toMatchObject({ error: null, sessionIdAfter: expect.any(String) });
  await api(`/issues/${task.id}/comments`, { body: 'Once more, please', reopen: true });
  const second = await heartbeat(worker, 2);
  for (const run of [first, second]) {
    expect(run).toMatchObject({ error: null, status: 'succeeded', sessionIdAfter: first.sessionIdAfter });
    expect(run.usageJson).toMatchObject({ inputTokens: 120, cachedInputTokens: 80, outputTokens: 40 });
    expect(run.usageJson.costUsd).toBeUndefined();
    const comment = expect.objectContaining({ body: 'Finished', authorAgentId: worker.id, createdByRunId: run.id });
    expect(await api(`/issues/${task.id}/comments`)).toContainEqual(comment);
  }
  expect(await api(`/issues/${task.id}`)).toMatchObject({ status: 'done' });
  const conversation = JSON.stringify(model.requests.at(-1)?.body);
  expect(conversation.match(/You are Worker, agent/g)).toHaveLength(2);
  expect(conversation).toContain('Once more, please');
}

async function useCodexWorld() {
  const world = useWorld();
  const model = await codexFixture.install(world);
  world.writeSettings({ clientCeilings: { Paperclip: ACCESS } });
  return { world, model };
}

describe.runIf(prefix)('a real Paperclip', { timeout: 600_000 }, () => {
  test('runs an agent twice on a task with resume, and plans and cancels', async () => {
    const { world, model } = await useCodexWorld();
    const paperclip = await startPaperclip(world, prefix);
    const { api, url, company, hire, assign } = paperclip;
    expect(await (await fetch(`${url}/api/adapters/belay/ui-parser.js`)).text()).toContain('parseStdoutLine');
    expect(await api(`${company}/adapters/belay/models`)).not.toEqual([]);
    // All that the New agent page sends.
    expect(await api(`${company}/adapters/belay/test-environment`, { adapterConfig: {} })).toMatchObject({
      status: 'pass',
    });

    await expectTwoHeartbeats(paperclip, model, { cwd: world.project });
    expect(readFileSync(join(world.project, 'seen'), 'utf8')).toBe(`${world.project}\n`.repeat(2));

    const asked = model.requests.length;
    const planner = await hire('Planner', { provider: 'codex' });
    await api(`/agents/${planner.id}`, { adapterConfig: { promptTemplate: 'slow: 600' } }, 'PATCH');
    await assign(planner, 'Think', { workMode: 'planning' });
    await expect.poll(() => model.requests.length, SLOWLY).toBeGreaterThan(asked);
    const [slow] = await api(`${company}/heartbeat-runs?agentId=${planner.id}`);
    expect(await api(`/heartbeat-runs/${slow.id}/cancel`, {})).toMatchObject({ status: 'cancelled' });
    const { runs } = JSON.parse((await belay(world, ['ls', '--json'])).stdout);
    expect(runs).toMatchObject([
      { status: 'cancelled', startedBy: 'Paperclip', options: { plan: true } },
      { status: 'succeeded', options: { plan: false } },
      { status: 'succeeded', options: { plan: false } },
    ]);
  });

  test('runs an agent twice with resume in its SSH environment', async () => {
    const { world, model } = await useCodexWorld();
    const side = splitWorld(world);
    const { target, relay, file } = await startSshd(side);
    setTargets(world, { far: target });
    const paperclip = await startPaperclip(world, prefix);
    const { api, company } = paperclip;
    const config = {
      ...{ host: '127.0.0.1', port: relay.port, username: 'tester', remoteWorkspacePath: side.onlyThere },
      privateKey: readFileSync(file('user'), 'utf8'),
      knownHosts: `[127.0.0.1]:${relay.port} ${readFileSync(file('host.pub'))}`,
    };
    const environment = await api(`${company}/environments`, { name: 'Far', driver: 'ssh', config });
    // Paperclip lets only its own adapters choose one, but the instance's default applies to every agent.
    await api('/instance/settings', { defaultEnvironmentId: environment.id }, 'PATCH');

    await expectTwoHeartbeats(paperclip, model, {});
    expect(readFileSync(join(side.itsFiles, 'seen'), 'utf8')).toBe(`${side.onlyThere}\n`.repeat(2));
  });

  test('runs an agent twice with resume in a sandbox, in place of a built-in adapter', async () => {
    const { world, model } = await useCodexWorld();
    const sandbox = makeSandbox(world);
    const paperclip = await startPaperclip(world, prefix, 'pi_local');
    const { api, company } = paperclip;
    const packageName = writeSandboxPlugin(world, prefix, sandbox.prefix, sandbox.onlyThere);
    await api('/plugins/install', { packageName, isLocalPath: true });
    const config = { provider: 'bubblewrap', reuseLease: true };
    const { id } = await api(`${company}/environments`, { name: 'Box', driver: 'sandbox', config });
    const adapterConfig = { provider: 'codex' };
    const tested = await api(`${company}/adapters/pi_local/test-environment`, { adapterConfig, environmentId: id });
    expect(JSON.stringify(tested.checks)).toMatch(/Codex \S+ on paperclip-\w+ is signed in/);

    await expectTwoHeartbeats(paperclip, model, { ...adapterConfig, cwd: world.project }, { defaultEnvironmentId: id });
    expect(readFileSync(join(world.project, 'seen'), 'utf8')).toBe(`${sandbox.onlyThere}\n`.repeat(2));
    expect(leftOnTarget(world)).toEqual([]);
  });
});
