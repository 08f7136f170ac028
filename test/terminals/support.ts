import { randomUUID } from 'node:crypto';
import { Terminal } from '@xterm/headless';
import type { Call } from '../../src/shared/api/index.ts';
import { SCROLLBACK_LINES } from '../../src/shared/terminal.ts';

export function textOf(terminal: Terminal) {
  const { active } = terminal.buffer;
  const lines = Array.from({ length: active.length }, (_, row) => active.getLine(row)?.translateToString(true));
  return lines.join('\n').trimEnd();
}

/** Reads a terminal as a pane does, but only while a test waits for something. */
export function viewerOf(call: Call, id: number) {
  const viewer = randomUUID();
  const terminal = new Terminal({ cols: 80, rows: 24, scrollback: SCROLLBACK_LINES, allowProposedApi: true });
  async function read() {
    const output = await call('terminals.read', { id, viewer });
    await new Promise<void>((resolve) => terminal.write((output.replay ? '\x1bc' : '') + output.text, resolve));
    return output;
  }
  return {
    viewer,
    terminal,
    read,
    type: (text: string) => call('terminals.write', { id, text }),
    async until(pattern: RegExp) {
      for (let ended = false; ; ended = (await read()).ended) {
        const match = pattern.exec(textOf(terminal));
        if (match) return match;
        if (ended) throw new Error(`The terminal ended without ${pattern}:\n${textOf(terminal)}`);
      }
    },
  };
}

export async function openShell(call: Call, cwd: string, target?: string) {
  const { id } = await call('terminals.open', { request: { kind: 'shell', cwd, target } });
  const viewer = viewerOf(call, id);
  await viewer.until(/[$#] ?$/);
  return { id, ...viewer };
}
