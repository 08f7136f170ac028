// The part of the soak in which the host dies again and again under clients that stay connected.
import { strict as assert } from 'node:assert';
import { globSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive } from '../e2e/support/processes.ts';
import { connectToHost } from '../src/client/connection.ts';
import { belay, mcpClient } from '../test/support/belay.ts';
import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { makeWorld } from '../test/support/world.ts';

const CLIENTS = 5;
const CUT_OFF = /stopped during this call/;

/** Each round kills the host under open calls. Then every client, and a bridge that starts just then, must be served. */
export async function soakHostKills(kills: number): Promise<void> {
  const world = makeWorld();
  installPuppet(world);
  const acknowledged: string[] = [];
  let cutOff = 0;
  try {
    const names = Array.from({ length: CLIENTS }, (_, index) => `ide-${index}`);
    const clients = await Promise.all(names.map((name) => mcpClient(world, { name })));
    for (let round = 0; round < kills; round++) {
      const host = await connectToHost(world.dataFolder, 'terminal');
      const { pid } = await host.call('host.status');
      const open = clients.map(async ({ tool }, index) => {
        const name = `${round}-${index}`;
        const starts = index === round % CLIENTS;
        const reply = await (starts
          ? tool('run_agent', { provider: PUPPET, cwd: world.project, prompt: 'hang:', name })
          : tool('list_terminals'));
        if (reply.isError) {
          assert.match(reply.error, CUT_OFF, `round ${round}`);
          cutOff++;
        } else if (starts) acknowledged.push(name);
      });
      // The kill lands before the calls, among them, or after them.
      await [undefined, Promise.race(open), Promise.all(open)][round % 3];
      process.kill(pid, 'SIGKILL');
      await Promise.all([host.closed, ...open]);
      // The kernel closes a dying process's sockets one by one, and a call to one that is still open is rightly cut off.
      while (isAlive(pid) || globSync(`/proc/${pid}/task/*`).length > 1) await sleep(5);

      const newcomer = mcpClient(world);
      await Promise.all(
        [...clients, newcomer].map(async (each) => {
          const reply = await (await each).tool('list_terminals');
          assert.ok(!reply.isError, `round ${round}: ${reply.error}`);
        }),
      );
      await (await newcomer).client.close();
      if ((round + 1) % 10 === 0) console.log(`${round + 1} host kills`);
    }

    const { call, close } = await connectToHost(world.dataFolder, 'terminal');
    const { runs } = await call('runs.list', { limit: kills * 2 }).finally(close);
    const recorded = runs.map(({ name }) => name);
    assert.equal(new Set(recorded).size, recorded.length, 'a call was made twice');
    for (const name of acknowledged) assert.ok(recorded.includes(name), `run ${name} was acknowledged and lost`);
    console.log(`${kills} host kills under ${CLIENTS} clients: none lost, ${cutOff} calls cut off, none made twice.`);
  } finally {
    await belay(world, ['quit']);
    await world.dispose();
  }
}
