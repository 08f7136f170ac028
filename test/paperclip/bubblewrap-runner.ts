import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { CommandManagedRuntimeRunner } from '@paperclipai/adapter-utils/command-managed-runtime';

// Imports nothing at run time but Node, so that a plugin of the real Paperclip can use it too.

type Execute = CommandManagedRuntimeRunner['execute'];

/** What a sandbox provider does: runs one command to its end behind `prefix`, with no variables but those given. */
export function executeIn([program = '', ...prefix]: string[]): Execute {
  return async ({ command, args = [], cwd = '/', env = {}, stdin, timeoutMs, onLog }) => {
    const startedAt = new Date().toISOString();
    const variables = Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]);
    const all = [...prefix, ...variables, '--chdir', cwd, '--', command, ...args];
    const child = spawn(program, all, { env: { PATH: '/usr/bin:/bin' }, timeout: timeoutMs, detached: true });
    child.stdin.on('error', () => {}).end(stdin);
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (text: string) => {
        output[stream] += text;
        void onLog?.(stream, text);
      });
    }
    const [exitCode, signal] = await once(child, 'close');
    return { exitCode, signal, timedOut: child.killed, ...output, pid: null, startedAt };
  };
}
