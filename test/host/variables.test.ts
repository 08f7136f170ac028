import { globSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeTurn, writeClaudeSession } from '../history/records.ts';
import { BELAY, belay, mcpClient, quitOnDispose } from '../support/belay.ts';
import type { World } from '../support/world.ts';
import { puppetHost, puppetWorld } from './puppet-host.ts';

const KEYS = { A: 'made-up-key-of-A-4f9c1e77', B: 'made-up-key-of-B-0d2b8a31' };
/** Says whose key it has without printing it, since it would be masked. */
const TELL = 'exec: echo "key=$(echo $SHOP_API_KEY | cut -c16) venv=$VIRTUAL_ENV other=$UNLISTED $(which-venv 2>&-)"';
const keyedWorld = () => puppetWorld({ passEnv: ['SHOP_API_KEY'] });

/** A shell with a project's own key and virtualenv. */
function shellOf(world: World, project: keyof typeof KEYS) {
  const venv = join(world.root, `venv-${project}`);
  world.write(join(venv, 'bin', 'which-venv'), `#!/bin/sh\necho tools=${project}\n`, 0o755);
  const env = { SHOP_API_KEY: KEYS[project], VIRTUAL_ENV: venv, UNLISTED: 'x', PATH: `${venv}/bin:${world.env.PATH}` };
  return { env, venv, told: `key=${project} venv=${venv} other= tools=${project}` };
}

async function runFrom(world: World, env: object, ...args: string[]) {
  const { stdout, stderr } = await belay(world, ['run', '-p', 'puppet', '--json', ...args], { env });
  return stdout ? JSON.parse(stdout) : stderr;
}

test("a host that one project's shell started on demand gives nothing of it to another's run", async () => {
  const world = keyedWorld();
  quitOnDispose(world);
  world.write(join(world.home, '.bash_profile'), 'export SHOP_API_KEY=made-up-key-of-L-77aa01bc\n');
  const [a, b] = [shellOf(world, 'A'), shellOf(world, 'B')];
  await belay(world, ['ls'], { env: a.env });
  expect((await runFrom(world, {}, TELL)).answer.trim()).toBe('key=L venv= other=');
  expect((await runFrom(world, b.env, TELL)).answer.trim()).toBe(b.told);

  // An agent cannot choose the variables of a run that it delegates.
  const delegate = `SHOP_API_KEY=${KEYS.A} VIRTUAL_ENV=/elsewhere node ${BELAY} run -p puppet < task 2>/dev/null`;
  world.write(join(world.project, 'task'), TELL);
  expect((await runFrom(world, b.env, `exec: ${delegate}`)).answer.trim()).toBe(b.told);

  const leaky = await runFrom(world, b.env, `say: the key is ${KEYS.B}\nexec: echo it is $SHOP_API_KEY`);
  expect(leaky.answer).toContain('it is [redacted]');
  // History reads the CLI's own transcript too, which nothing has masked.
  writeClaudeSession(world, claudeTurn(world.project, 'Walrus', `Walrus has ${KEYS.B}`));
  await belay(world, ['history', 'sync']);
  expect((await belay(world, ['history', 'search', 'Walrus has'])).stdout).toContain('[redacted]');
  await belay(world, ['quit']);
  const files = globSync(join(world.dataFolder, '**')).filter((path) => statSync(path).isFile());
  expect(files.filter((path) => readFileSync(path).includes(KEYS.B))).toEqual([]);
});

test('a run keeps its variables whoever goes on with it, and says first when a restart would change who pays', async () => {
  const world = keyedWorld();
  const [a, b] = [shellOf(world, 'A'), shellOf(world, 'B')];
  Object.assign(world.env, { SHOP_API_KEY: KEYS.A });
  const first = await puppetHost(world);
  const [one, two] = [await runFrom(world, b.env, TELL), await runFrom(world, b.env, TELL)];
  expect((await first.send(one.id, TELL)).answer?.trim()).toBe(b.told);
  const handed = await first.call('runs.handOff', { id: one.id, provider: 'puppet', prompt: `\n${TELL}` });
  expect((await first.settle(handed.id)).answer?.trim()).toBe(b.told);
  expect(await runFrom(world, a.env, '--conversation', two.conversationId, TELL)).toContain('another account may pay');
  const plain = await first.run(TELL);
  expect(plain.answer?.trim()).toBe('key=A venv= other=');
  await first.host.stop();

  const { send, get, host } = await puppetHost(world);
  const ide = await mcpClient(world, { env: b.env });
  const askFromIde = async (id: number) =>
    (await ide.tool('send_message', { id, prompt: TELL, waitMs: 60_000 })).answer.trim();
  expect(await askFromIde(plain.id)).toBe('key=A venv= other=');
  expect(await askFromIde(two.id)).toBe(b.told);
  const { lastSeq } = await get(one.id);
  await expect(send(one.id, TELL)).rejects.toThrow(/Nothing was sent.*SHOP_API_KEY has another value/);
  expect((await get(one.id)).lastSeq).toBe(lastSeq);
  expect((await send(one.id, TELL)).answer?.trim()).toBe(`key=A venv=${b.venv} other= tools=B`);
  await host.stop();

  rmSync(join(world.dataFolder, 'variables.key'));
  await expect((await puppetHost(world)).send(two.id, TELL)).rejects.toThrow('cannot tell which key');
});

test("one caller's rejected key signs nobody else out", async () => {
  const world = keyedWorld();
  const { call, run } = await puppetHost(world);
  const rejected = 'fail: -32000 Authentication required';
  expect((await runFrom(world, shellOf(world, 'B').env, rejected)).error.kind).toBe('signed-out');
  expect(await call('providers.paused')).toEqual([]);
  await run(rejected);
  expect(await call('providers.paused')).toEqual(['puppet']);
});
