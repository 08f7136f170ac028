import { expect, onTestFinished, test } from 'vitest';
import { useWorld } from '../../../../test/support/host.ts';
import { readProcessTable } from './process-table.ts';
import { Supervisor } from './supervisor.ts';

function openScope() {
  const world = useWorld();
  const supervisor = new Supervisor(world.dataFolder);
  onTestFinished(() => supervisor.close());
  const shell = (script: string) => ({ file: '/bin/sh', args: ['-c', script], env: world.env, cwd: world.project });
  return { scope: supervisor.openScope(), shell };
}

const DAEMON = `node -e "const c = child_process.spawn('sleep', ['600'], { detached: true, stdio: 'ignore' }); c.unref(); console.log(c.pid)"`;
const isAlive = async (pid: number) => (await readProcessTable()).some((row) => row.pid === pid);

test('a process whose parent has gone is a stray, and ends with its scope though other programs left nothing', async () => {
  const { scope, shell } = openScope();
  scope.spawn(shell('sleep 600 & wait'));
  await scope.exec({ ...shell('true'), leavesNothing: true });
  expect(await scope.hasStrays()).toBe(false);

  const pid = Number((await scope.exec(shell(DAEMON))).stdout);
  expect([await isAlive(pid), await scope.hasStrays()]).toEqual([true, true]);
  await scope.kill();
  expect(await isAlive(pid)).toBe(false);
});

test('a program that leaves nothing is still ended if it is running', async () => {
  const { scope, shell } = openScope();
  await scope.exec({ ...shell('true'), leavesNothing: true });
  const { ended } = scope.spawn({ ...shell('exec sleep 600'), leavesNothing: true });
  await scope.kill();
  expect(await ended).toMatchObject({ signal: 'SIGTERM' });
});
