import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { BELAY, windowless } from './belay.ts';
import type { World } from './world.ts';

/** A shell that passes for a Claude Code with a dialog open. It runs the script, and gives what that printed. */
export function inWatchedConversation(world: World, script: string) {
  const shell = spawn('/bin/sh', ['-c', `read -r ready; ${script}; true`], {
    cwd: world.project,
    env: windowless(world),
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  world.onDispose(() => shell.kill());
  const session = { pid: shell.pid, sessionId: 'stand-in', startedAt: Date.now(), cwd: world.project };
  const state = { ...session, kind: 'interactive', entrypoint: 'cli', status: 'waiting' };
  world.write(join(world.home, '.claude', 'sessions', `${shell.pid}.json`), JSON.stringify(state));
  shell.stdin.end('\n');
  return text(shell.stdout);
}

/** Gives what the hook printed. */
export function askAsWatched(world: World, command: string, more = {}) {
  const input = { session_id: 'stand-in', cwd: world.project, tool_name: 'Bash', tool_input: { command }, ...more };
  const file = world.write(join(world.root, 'hook-input.json'), JSON.stringify(input));
  return inWatchedConversation(world, `'${process.execPath}' '${BELAY}' hook claude <'${file}'`);
}
