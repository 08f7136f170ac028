import { whyNoSandbox } from '../approvals/confinement/sandbox.ts';
import type { SessionContext } from './provider.ts';

/** Where Belay's sandbox cannot exist, tells a read-only run's caller what holds the agent, and what it goes without. */
export function sayReadOnlyHasNoShell({ cli, options, emit }: SessionContext, label: string): void {
  const why = options.access.sandbox === 'read-only' && whyNoSandbox(cli.machine);
  if (!why) return;
  const text =
    `${label} can read and search in this run, but cannot run commands, such as git diff or the tests. ` +
    `It is read-only because it gets no tool that writes, and the system does not confine it. ${why}`;
  emit({ type: 'notice', level: 'warning', text });
}
