import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { withoutHome } from '../../src/cli/commands/report.ts';
import { withoutStreamedText } from '../../src/main/machines/process/trace.ts';
import { Log, logFailure, logFolderOf, logger } from '../../src/main/storage/logger.ts';
import { belay } from '../support/belay.ts';
import { installPuppet } from '../support/fixtures/puppet.ts';
import { useWorld } from '../support/host.ts';
import { puppetHost, puppetWorld } from './puppet-host.ts';

const SECRET = 'Zq7-has-"no"-known-shape';
const TOKEN = `ghp_${'Zq7Lm2Xw9'.repeat(4)}`;

test('the log is masked and private, keeps to its size, and gets over the loss of its folder', async () => {
  const { dataFolder } = useWorld();
  const folder = logFolderOf(dataFolder);
  const log = new Log(dataFolder, 'host', { DEPLOY_TOKEN: SECRET });
  logger.info('first');
  await expect.poll(() => existsSync(join(folder, 'host.log'))).toBe(true);
  rmSync(folder, { recursive: true });
  for (let count = 0; count < 45; count++) logger.info('word '.repeat(20_000));
  const stderr = vi.spyOn(console, 'error').mockImplementationOnce(() => {});
  logFailure('It failed.')(new Error(`with ${SECRET} and ${TOKEN}`));
  await log.close();

  expect(readdirSync(folder)).toEqual(['host.log', 'host.log.1', 'host.log.2']);
  expect(statSync(join(folder, 'host.log')).mode & 0o777).toBe(0o600);
  const last = readFileSync(join(folder, 'host.log'), 'utf8').trim().split('\n').at(-1) ?? '';
  expect(JSON.parse(last)).toMatchObject({
    level: 'error',
    msg: 'It failed.',
    err: { stack: expect.stringContaining('logs.test') },
  });
  expect(stderr.mock.calls.join()).toContain('It failed.');
  expect(last + stderr.mock.calls.join()).not.toContain('Zq7');
});

test('a run is traced in both directions while the setting is on, and a report tells nothing private', async () => {
  const world = puppetWorld();
  world.env.DEPLOY_TOKEN = SECRET;
  const { run, host } = await puppetHost(world);
  await run('say: untraced');
  installPuppet(world, { traceProtocol: true, trustedFolders: [world.folder('private-folder')] });
  const { id } = await run(`say: private-prompt ${SECRET} ${TOKEN}\nexit: 5`);

  const { code, stdout } = await belay(world, ['doctor', '--report']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/### Versions[\s\S]*~\/\.belay[\s\S]*traceProtocol: true[\s\S]*#2 puppet, crash: .*code 5/);
  for (const text of ['Zq7', 'private-', world.home]) expect(stdout).not.toContain(text);

  await host.stop();
  await expect(host.connect({ kind: 'window' }).call('runs.list', {})).rejects.toThrow('Belay has quit');
  const trace = readFileSync(join(logFolderOf(world.dataFolder), 'trace.log'), 'utf8');
  const lines = trace
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(new Set(lines.map((line) => `${line.run} ${line.direction}`))).toEqual(
    new Set([`${id} to CLI`, `${id} from CLI`]),
  );
  expect(trace).toContain('private-prompt');
  expect(trace).not.toContain('Zq7');
});

test('a report is made when no host will start', async () => {
  const world = useWorld();
  world.write(join(world.dataFolder, 'belay.db'), 'x'.repeat(5000));
  expect(await belay(world, ['doctor', '--report'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('is damaged'),
  });
  expect(withoutHome('C:\\Users\\Jo\\a "C:\\\\Users\\\\Jo\\\\b"', 'C:\\Users\\Jo')).toBe('~\\a "~\\\\b"');
});

test.each([
  { method: 'item/agentMessage/delta', params: { itemId: 'kept', delta: 'half' } },
  { method: 'item/commandExecution/outputDelta', params: { itemId: 'kept', delta: 'half' } },
  { type: 'stream_event', session_id: 'kept', event: { delta: { type: 'input_json_delta', partial_json: 'half' } } },
  { params: { sessionId: 'kept', update: { sessionUpdate: 'agent_message_chunk', content: { text: 'half' } } } },
  { event: 'step_update', step_update: { step_type: 'kept', text_delta: 'half' } },
])('a trace holds no piece of streamed text: %j', (message) => {
  expect(JSON.stringify(withoutStreamedText(message))).toBe(JSON.stringify(message).replace('half', '[4 characters]'));
});
