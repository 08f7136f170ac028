import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readProcessTable } from '../../src/main/machines/process/process-table.ts';
import { pidIn } from '../support/belay.ts';
import { puppetHost, puppetWorld } from './puppet-host.ts';

const AUTO = { sandbox: 'danger-full-access', approvals: 'auto' } as const;

/** A parent whose child has read `notes`, and writes it back once `gate` exists. One slot must be enough for all. */
async function family(access: object = {}) {
  const host = await puppetHost(puppetWorld({ maxRuns: 1, ceiling: AUTO }));
  const { world } = host;
  const [gate, notes] = [join(world.root, 'gate'), world.write(join(world.project, 'notes'), 'first\n')];
  const delegate = (prompt: string, waitMs: number) =>
    `mcp: run_agent ${JSON.stringify({ provider: 'puppet', cwd: world.project, prompt, waitMs, ...access })}`;
  const slowEdit = (...more: string[]) =>
    ['exec: cp notes read', `until: ${gate}`, ...more, 'exec: (cat read; echo child) > notes', 'say: done'].join('\n');
  const untilHeld = (id: number) =>
    expect.poll(async () => (await host.get(id)).progress.action).toBe(`waiting for #${id + 1} to finish writing`);
  const open = () => world.write(gate, '');
  return { ...host, delegate, slowEdit, untilHeld, open, notes: () => readFileSync(notes, 'utf8') };
}

describe('a parent whose wait for its writing child times out', () => {
  test('has its command held until the child, and the run that the child waits for, are done', async () => {
    const { start, call, decide, settle, delegate, slowEdit, untilHeld, open, notes } = await family();
    const child = slowEdit(delegate('say: grandchild', 60_000));
    const { id } = await start(`${delegate(child, 1)}\nrun: echo parent >> notes`);
    await untilHeld(id);
    expect(await call('approvals.pending')).toEqual([]);
    open();
    await decide(id, { verdict: 'allow' });
    expect([(await settle(id)).status, (await settle(id + 2)).answer]).toEqual(['succeeded', 'grandchild']);
    expect(notes()).toBe('first\nchild\nparent\n');
  });

  test('must redo an edit of a file that the child changed meanwhile, and can be stopped while it waits', async () => {
    const { start, call, settle, delegate, slowEdit, untilHeld, open, notes } = await family();
    const script = `${delegate(slowEdit(), 1)}\nwrite: notes parent`;
    const stopped = await start(script);
    await untilHeld(stopped.id);
    expect((await call('runs.stop', { id: stopped.id })).status).toBe('cancelled');

    const { id } = await start(script);
    await untilHeld(id);
    open();
    expect(await settle(id)).toMatchObject({
      status: 'blocked',
      warnings: expect.arrayContaining([expect.stringContaining('redo the edit')]),
    });
    expect(notes()).toBe('first\nchild\n');
  });

  test('goes on waiting if it writes unasked', async () => {
    const { start, settle, delegate, slowEdit, untilHeld, open, notes } = await family(AUTO);
    const { id } = await start(`${delegate(slowEdit(), 1)}\nexec: echo parent >> notes\nsay: done`, AUTO);
    await untilHeld(id);
    open();
    expect((await settle(id)).status).toBe('succeeded');
    expect(notes()).toBe('first\nchild\nparent\n');
  });

  test('is paused, and later told to go on, if it writes unasked and gives up the wait', async () => {
    const { world, start, get, events, delegate, slowEdit, untilHeld, open, settle } = await family(AUTO);
    const pid = join(world.root, 'pid');
    const { id } = await start(`pid: ${pid}\n${delegate(slowEdit(), 1)}\nhang:`, AUTO);
    await untilHeld(id);
    const bridge = (await readProcessTable()).find(({ parent }) => parent === pidIn(pid));
    process.kill(bridge?.pid as number, 'SIGKILL');
    await expect
      .poll(() => get(id))
      .toMatchObject({ status: 'queued', progress: { action: `folder in use by #${id + 1}` } });
    open();
    expect((await settle(id)).progress.turns).toBe(2);
    expect(await events(id)).toContainEqual(expect.objectContaining({ text: expect.stringContaining('Paused while') }));
  });
});

test('a parent that answers before its child has finished says so', async () => {
  const { run, delegate } = await family();
  const { id, status, warnings } = await run(delegate('hang:', 0));
  expect([status, warnings.at(-1)]).toEqual(['succeeded', expect.stringContaining(`before run ${id + 1}`)]);
});
