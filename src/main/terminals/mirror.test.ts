import { Terminal } from '@xterm/headless';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SCROLLBACK_LINES } from '../../shared/terminal.ts';
import { Mirror } from './mirror.ts';

const SIZE = { cols: 20, rows: 6 };

function openMirror() {
  const answers: string[] = [];
  let parsed = () => {};
  const mirror = new Mirror(SIZE, { answer: (text) => answers.push(text), parsed: () => parsed() });
  const settle = () =>
    new Promise<void>((resolve) => {
      parsed = () => mirror.backlog === 0 && resolve();
      parsed();
    });
  return { mirror, answers, settle };
}

/** The text, colours and cursor that a terminal shows after `output`. */
async function shown(output: string) {
  const terminal = new Terminal({ ...SIZE, scrollback: SCROLLBACK_LINES, allowProposedApi: true, logLevel: 'off' });
  await new Promise<void>((resolve) => terminal.write(output, resolve));
  const { active } = terminal.buffer;
  const rows = Array.from({ length: active.length }, (_, y) => {
    const line = active.getLine(y);
    const cells = Array.from({ length: SIZE.cols }, (_, x) => line?.getCell(x));
    return cells
      .map((cell) => (cell?.getChars().trim() ? `${cell.getChars()}${cell.getFgColor()} ${cell.isBold()}` : ' '))
      .join('');
  });
  return { rows, cursor: [active.cursorX, active.cursorY], modes: terminal.modes };
}

test('a replay at any point, followed by the rest, shows what the whole output shows', async () => {
  const pieces = ['ab\r\n', '日本\r\n', '\x1b[31m', '\x1b[38;2;1;2;3m', '\x1b[0m', '\x1b]0;title\x07', '\x1b(B'];
  const strings = ['\x1b]2;other\x1b\\', '\x1bP$qm\x1b\\', '\x1b[?2004h'];
  const outputs = fc.array(fc.constantFrom(...pieces, ...strings), { maxLength: 12 }).map((all) => all.join(''));
  await fc.assert(
    fc.asyncProperty(outputs, fc.nat(), fc.nat(), async (output, a, b) => {
      const [first, second] = [a, b].map((cut) => cut % (output.length + 1)).sort((x, y) => x - y);
      const { mirror, settle } = openMirror();
      mirror.write(output.slice(0, first));
      await settle();
      mirror.write(output.slice(first, second));
      expect(await shown(mirror.replay() + output.slice(second))).toEqual(await shown(output));
      mirror.dispose();
    }),
  );
});

test('leaving out the part of a flood that scrolls away changes nothing that is shown', async () => {
  const styles = ['\x1b[1m', '\x1b[22m', '\x1b[31m', '\x1b[32m', '\x1b[39m', '\x1b[0m', '\x1b[m'];
  const others = ['\x1b[H', '\x1b[2;4r', '\x1b[6;1H', '\x1b[r', '\x1b(0', '\x1b(B', 'a longer line\r', '\x1b[K', '\n'];
  const steps = fc.array(fc.oneof(fc.constantFrom(...styles, ...others), fc.integer({ min: 1, max: 30 })), {
    minLength: 4,
  });
  let leftOut = 0;
  await fc.assert(
    fc.asyncProperty(steps, async (steps) => {
      let line = 0;
      const hundredLines = () => Array.from({ length: 100 }, () => `${line++ % 997}\r\n`).join('');
      const pieces = steps.flatMap((step) =>
        typeof step === 'string' ? step : Array.from({ length: step }, hundredLines),
      );
      const { mirror } = openMirror();
      for (const piece of pieces) mirror.write(piece);
      const replay = mirror.replay();
      mirror.dispose();
      if (replay.length < pieces.join('').length) leftOut++;
      expect(await shown(replay)).toEqual(await shown(pieces.join('')));
    }),
    {
      numRuns: 20,
      examples: [
        [['\x1b[1m', '\x1b[31m', 1, '\x1b[32m', '\x1b[31m', 30]],
        [['\x1b[2;4r', '\x1b[6;1H', 'a longer line\r', 30]],
      ],
    },
  );
  expect(leftOut).toBeGreaterThan(0);
});

test('a replay restores what a full-screen program has set', async () => {
  const setUp = 'shell\r\n\x1b[?1049h\x1b[?25l\x1b[?1002;1006h\x1b[Htop\x1b[2;4r\x1b[4;1Hlast';
  const { mirror, settle } = openMirror();
  mirror.write(setUp);
  await settle();
  expect(mirror.replay()).toContain('\x1b[?25l\x1b[?1006h');
  for (const rest of ['\r\n1\r\n2\r\n3\r\n4', '\x1b[?1049l']) {
    expect(await shown(mirror.replay() + rest)).toEqual(await shown(setUp + rest));
  }
  mirror.write('\x1bc');
  await settle();
  expect(mirror.replay()).toBe('');
});

test('queries are answered once and in order', async () => {
  const { mirror, answers, settle } = openMirror();
  mirror.colors = { foreground: '#0a0b0c', background: '#ffffff' };
  mirror.write('hi\x1b[6n\x1b]10;?\x1b');
  mirror.write('\\\x1b[c');
  await settle();
  expect(answers).toEqual(['\x1b[1;3R', '\x1b]10;rgb:0a0a/0b0b/0c0c\x1b\\', '\x1b[?1;2c']);
});

test('flooded mirrors leave the event loop a round between any two turns', async () => {
  let round = 0;
  let ticker = setImmediate(function tick() {
    round++;
    ticker = setImmediate(tick);
  });
  const rounds: number[] = [];
  const mirrors = Array.from({ length: 10 }, () => {
    const mirror = new Mirror(SIZE, { answer: () => {}, parsed: () => rounds.push(round) });
    for (let chunk = 0; chunk < 100; chunk++) mirror.write('x\b'.repeat(2048));
    return mirror;
  });
  await expect.poll(() => mirrors.every(({ backlog }) => backlog === 0)).toBe(true);
  clearImmediate(ticker);
  expect(rounds).toHaveLength(20);
  expect(new Set(rounds).size).toBe(20);
});
