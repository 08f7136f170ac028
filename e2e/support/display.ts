import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

/** A virtual display. It lasts as long as a pipe from this process, so it also ends if this process is killed. */
export async function startDisplay(worker: number) {
  // Workers that looked for a free number from the same one would both take it.
  const number = ['-n', String(100 * (worker + 1)), '-a'];
  const holder = ['sh', '-c', 'echo "$DISPLAY $XAUTHORITY"; exec cat'];
  // It would otherwise restart whenever its last client leaves, and turn away one that is just coming.
  const xvfb = spawn('xvfb-run', [...number, '-s', '-screen 0 1920x1200x24 -noreset', ...holder], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(xvfb, 'exit');
  const [line] = await Promise.race([once(createInterface({ input: xvfb.stdout }), 'line'), exited]);
  const [, DISPLAY, XAUTHORITY] = /^(:\d+) (.+)$/.exec(line) ?? [];
  if (!DISPLAY || !XAUTHORITY) throw new Error(`xvfb-run gave no display: ${line}`);
  return {
    variables: { DISPLAY, XAUTHORITY },
    stop() {
      xvfb.stdin.end();
      return exited;
    },
  };
}
