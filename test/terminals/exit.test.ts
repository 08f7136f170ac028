import { expect, test } from 'vitest';
import { Supervisor } from '../../src/main/machines/process/supervisor.ts';
import { Pty } from '../../src/main/terminals/pty.ts';
import { useWorld } from '../support/host.ts';

const TRIALS = 200;
const AT_ONCE = 50;

interface Case {
  name: string;
  bytes: number;
  /** The timers here are the fault under test, not waits. */
  onStart?(pty: Pty): void;
  onOutput?(pty: Pty): void;
  stallMs?: number;
}

function pauseFor(ms: number) {
  return (pty: Pty) => {
    pty.setPaused(true);
    setTimeout(() => pty.setPaused(false), ms);
  };
}

// Without the last read in `Pty`, node-pty closes the master 200 ms after the exit with output still in it.
test.each<Case>([
  { name: 'prints and exits', bytes: 200_000 },
  { name: 'is paused after each chunk', bytes: 60_000, onOutput: pauseFor(5) },
  { name: 'is paused across its exit', bytes: 10_000, onStart: pauseFor(300) },
  { name: 'exits while the host stalls', bytes: 15_000, stallMs: 250 },
])(`no output is lost in ${TRIALS} trials of a program that $name`, async ({ bytes, onStart, onOutput, stallMs }) => {
  const world = useWorld();
  const supervisor = new Supervisor(world.dataFolder);
  world.onDispose(() => supervisor.close());
  const content = Array.from({ length: bytes / 10 }, (_, index) => `${index}`.padStart(10, '.')).join('');
  const launch = { file: '/bin/cat', args: [world.write(`${world.root}/text`, content)], env: world.env, cwd: '/' };

  async function trial() {
    const chunks: Buffer[] = [];
    const pty: Pty = new Pty(launch, { cols: 80, rows: 24 }, supervisor, (chunk) => {
      chunks.push(chunk);
      onOutput?.(pty);
    });
    onStart?.(pty);
    const { code } = await pty.exited;
    return code === 0 && Buffer.concat(chunks).toString() === content;
  }

  const stall = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, stallMs);
  const stalls = stallMs === undefined ? undefined : setInterval(stall, 1);
  world.onDispose(() => clearInterval(stalls));
  const whole: boolean[] = [];
  while (whole.length < TRIALS) whole.push(...(await Promise.all(Array.from({ length: AT_ONCE }, trial))));
  expect(whole.filter(Boolean)).toHaveLength(TRIALS);
});
