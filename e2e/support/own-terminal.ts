import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { spawn } from 'node-pty';
import type { World } from '../../test/support/world.ts';

const { Terminal } = createRequire(import.meta.url)('@xterm/headless') as typeof import('@xterm/headless');
const SIZE = { cols: 120, rows: 50 };

export function skipClaudeOnboarding(world: World) {
  const state = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [world.env.ANTHROPIC_API_KEY] },
    projects: { [world.project]: { hasTrustDialogAccepted: true } },
  };
  world.write(join(world.home, '.claude.json'), JSON.stringify(state));
}

/** A CLI's own interface, in a terminal that Belay did not start. */
export function openOwnTerminal(world: World, command: string) {
  const terminal = new Terminal({ ...SIZE, allowProposedApi: true });
  const pty = spawn(join(world.bin, command), [], { ...SIZE, cwd: world.project, env: world.env });
  pty.onData((data) => terminal.write(data));
  terminal.onData((data) => pty.write(data));

  function screen() {
    const { active } = terminal.buffer;
    const line = (row: number) => active.getLine(active.baseY + row)?.translateToString(true);
    return Array.from({ length: SIZE.rows }, (_, row) => line(row)).join('\n');
  }
  const soon = () => expect.poll(screen, { timeout: 30_000 });

  return {
    shows: (text: string | RegExp) => soon().toMatch(new RegExp(text)),
    lacks: (text: string) => soon().not.toContain(text),
    /** A dialog that has only just come up ignores keys. */
    async answer(dialog: string, keys: string) {
      await soon().toContain(dialog);
      await expect(async () => {
        pty.write(keys);
        await expect.poll(screen, { timeout: 3000 }).not.toContain(dialog);
      }).toPass({ timeout: 30_000 });
    },
    /** As a paste, so that neither CLI takes the Enter after it for a part of the text. */
    async say(text: string) {
      pty.write(`\x1b[200~${text}\x1b[201~`);
      await soon().toContain(text);
      pty.write('\r');
    },
    close: () => pty.kill(),
  };
}
