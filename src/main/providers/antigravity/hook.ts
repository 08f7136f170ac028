import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { SessionContext } from '../provider.ts';
import { HookGate } from './hook-gate.ts';
import { startHookRelay } from './hook-relay.ts';
import { type Decide, HOOK_NAME, type HookServer, hookFiles, startHookServer } from './hook-server.ts';
import { query } from './query.ts';
import { readSettings, settingsPath } from './user-config.ts';
import { has, SINCE } from './version.ts';

const Hooks = z.object({ hooks: z.array(z.object({ name: z.string(), enabled: z.boolean().optional() })).nullish() });

export interface Hook extends HookServer {
  /** The arguments that make `agy` load the hook. */
  args: string[];
  gate: HookGate;
}

/**
 * Puts the hook in a private extra workspace folder, which changes neither the project nor the user's configuration.
 * Without its hook `agy` would edit the workspace unasked, so it must list the hook before it gets any prompt.
 */
export async function installHook(context: SessionContext, workspaceArgs: string[], because: string): Promise<Hook> {
  const { cli, cwd } = context;
  const { machine } = cli;
  const refusal = (cause: string): FailureError =>
    new FailureError('unsupported', `This run needs Belay's approval hook, because ${because}. ${cause}`);

  let folder = '';
  for (const [name, content] of Object.entries(hookFiles(machine.platform))) {
    const path = await context.writeScratchFile(`hook/.agents/${name}`, content);
    folder = pathStyle(path).resolve(path, '..', '..');
  }
  folder = (await machine.files.realPath(folder)) ?? folder;
  const args = [`--add-dir=${folder}`];
  // A path, since JSON does not survive a Windows launcher. Without `agentMode`, commands judged safe run unasked.
  if (has(cli, 'settingsFlag')) {
    const settings = JSON.stringify({ agentMode: '', trustedWorkspaces: [cwd] });
    args.push(`--settings=${await context.writeScratchFile('settings.json', settings)}`);
  }

  if ((await readSettings(cli)).disableSlashCommands) {
    throw refusal(`To let Belay check that it loads, remove "disableSlashCommands" from ${settingsPath(cli.home)}.`);
  }
  const listed = await query(cli, [...workspaceArgs, ...args, '--print=/hooks'], Hooks);
  if (!listed.ok) throw new FailureError(listed.failure.kind, listed.failure.message);
  if (!listed.data.hooks?.some(({ name, enabled }) => name === HOOK_NAME && enabled !== false)) {
    const upgrade = has(cli, 'settingsFlag') ? '' : `, or upgrade to ${SINCE.settingsFlag} or later with "agy update"`;
    throw refusal(`Antigravity did not load it. Start "agy" in ${cwd} once and trust that folder${upgrade}.`);
  }

  const gate = new HookGate(context, folder);
  const decide: Decide = (payload, withdrawn) => gate.decide(payload, withdrawn);
  return { args, gate, ...(await (machine.target ? startHookRelay(machine, decide) : startHookServer(decide))) };
}
