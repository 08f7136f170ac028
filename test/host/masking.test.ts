import { join } from 'node:path';
import { expect, test } from 'vitest';
import { holders } from '../history/records.ts';

import { mcpClient } from '../support/belay.ts';
import { puppetHost, puppetWorld } from './puppet-host.ts';

const SECRETS = ['a', 'b', 'c', 'd'].map((last) => `${'9f2c41d7be08a653'.repeat(2).slice(1)}${last}`);
const [base, pass, password, token] = SECRETS;
const aboutMasking = (warnings: string[]) => warnings.filter((warning) => warning.includes('[redacted]'));

test('code in an answer comes back as written, with no warning', async () => {
  const world = puppetWorld();
  world.env.SONAR_PROJECT_KEY = 'shop-api';
  const { run } = await puppetHost(world);
  const code = `docker://alpine:3.19@sha256:${base} token: OAuth2AccessTokenResponse "postgres://%v:%v@%v" packages/shop-api/`;
  const { answer, warnings } = await run(`drip: ${code}`);
  expect([answer, aboutMasking(warnings)]).toEqual([code, []]);
});

test('what a tool prints from a configuration file reaches neither a reply nor the disk, and the reply says so', async () => {
  const world = puppetWorld();
  const file = `SECRET_KEY_BASE=${base}\nDB_PASS=${pass}\n'password' => '${password}',\nhttps://${token}@git.test/a\n`;
  world.write(join(world.project, 'config'), file);
  const { start, decide, settle, call, host } = await puppetHost(world);
  const { tool } = await mcpClient(world);
  // The puppet repeats a command's output, and `exec` says its own with no tool call.
  const { id } = await start(`run: cat config\nexec: grep -oE '[0-9a-f]{32}' config | xargs`);
  await decide(id, { verdict: 'allow' });
  await settle(id);

  const reply = await tool('wait_for_completion', { id });
  expect(aboutMasking(reply.warnings)).toHaveLength(1);
  const output = JSON.stringify([reply, await tool('read_output', { id })]);
  expect(output).toContain('[redacted] [redacted] [redacted] [redacted]');
  await call('history.sync');
  for (const secret of SECRETS) expect([output.includes(secret), holders(world, secret)]).toEqual([false, []]);

  // The agent still knows them.
  await host.stop();
  const { answer } = await (await puppetHost(world)).send(id, `exec: grep -oE '[0-9a-f]{32}' config | xargs`);
  expect(answer).toContain('[redacted] [redacted] [redacted] [redacted]');
});
