import { type Access, isSandboxed } from '../../../shared/access.ts';
import { sandboxInstructions } from '../../approvals/confinement/instructions.ts';
import type { Environment } from '../../machines/process/cli.ts';
import { sayReadOnlyHasNoShell } from '../no-sandbox.ts';
import type { SessionContext } from '../provider.ts';
import { sayWhatStaysOff } from '../untrusted.ts';
import { checkServerVariables } from './mcp-servers.ts';
import { activeParts, plainInstructions } from './project.ts';
import { insistsOnSandbox, limitsIn } from './project-limits.ts';
import { MANAGED_SETTINGS } from './sandbox-settings.ts';
import { Fields, readSettingsFiles, type SettingsFiles } from './settings-files.ts';
import { shellVariables } from './shell-setup.ts';

/** Each starts turns while the run is idle, when Belay lets nothing happen. */
const SCHEDULING_TOOLS = 'CronCreate,ScheduleWakeup';

const PLAN_IN_WORDS = 'The user wants a plan. Change nothing, and give the plan as your answer.';

const HOW_TO_LEAVE = 'set dangerouslyDisableSandbox';

/** The CLI's permission mode once there is no plan to wait for. */
export function workingMode({ sandbox, approvals }: Access): string {
  if (sandbox === 'read-only') return 'dontAsk';
  return sandbox === 'danger-full-access' && approvals === 'auto' ? 'bypassPermissions' : 'default';
}

/** These outrank the user's and the project's settings. The run's boundary is sent later, since it can change. */
function settings(access: Access, { user, project }: SettingsFiles): object {
  const limits = limitsIn(project);
  const isOff = access.sandbox === 'danger-full-access' && !insistsOnSandbox([user, ...project]);
  return {
    ...limits,
    ...(isOff && { sandbox: { ...Fields.parse(limits.sandbox), enabled: false } }),
    useAutoModeDuringPlan: false,
    crossSessionInbound: 'refuse',
    // A skill's inline commands run without a tool call that Belay could hold.
    ...(workingMode(access) !== 'bypassPermissions' && { disableSkillShellExecution: true }),
  };
}

function accessArgs(access: Access, plan: boolean, canConfine: boolean): string[] {
  const mode = workingMode(access);
  const managed = ['--managed-settings', JSON.stringify(MANAGED_SETTINGS)];
  if (mode === 'dontAsk') {
    const tools = `Read,Glob,Grep${canConfine ? ',Bash' : ''}`;
    return ['--permission-mode', mode, '--tools', tools, '--strict-mcp-config', ...managed];
  }
  const args = ['--permission-mode', plan ? 'plan' : mode, '--disallowedTools', SCHEDULING_TOOLS];
  // Naming the search tools makes the CLI offer them, so that looking around takes no command and no card.
  args.push('--allowedTools', 'Glob(./**),Grep(./**)');
  if (mode === 'bypassPermissions') args.push('--allow-dangerously-skip-permissions');
  return isSandboxed(access) ? [...args, ...managed] : args;
}

export async function prepareLaunch(context: SessionContext): Promise<{ args: string[]; env: Environment }> {
  const { access, plan, model, effort, agent, addDirs } = context.options;
  const { forkFrom } = context;
  const resumed = context.conversationId ?? forkFrom?.conversationId;
  const readOnly = access.sandbox === 'read-only';
  // A project's hooks can write, so a read-only run goes without them even where they are trusted.
  const loadsProject = context.trusted && !readOnly;
  const files = await readSettingsFiles(context);
  if (!readOnly) {
    sayWhatStaysOff(context, 'Claude Code', await activeParts(context, files));
    await checkServerVariables(context, files);
  }
  const canConfine = context.cli.machine.platform !== 'win32';
  if (!canConfine) sayReadOnlyHasNoShell(context, 'Claude Code');
  const confined = canConfine && (readOnly || isSandboxed(access));
  const prompt = [
    loadsProject ? '' : await plainInstructions(context, files),
    context.instructions,
    confined && sandboxInstructions(await context.boundary(access), readOnly ? null : HOW_TO_LEAVE),
  ]
    .concat(plan && readOnly ? PLAN_IN_WORDS : [])
    .filter(Boolean)
    .join('\n\n');

  const values = {
    '--permission-prompt-tool': 'stdio',
    '--thinking-display': 'summarized',
    '--setting-sources': loadsProject ? 'user,project,local' : 'user',
    '--settings': await context.writeScratchFile('settings.json', JSON.stringify(settings(access, files))),
    '--append-system-prompt-file': prompt && (await context.writeScratchFile('instructions.md', prompt)),
    // A resumed conversation would otherwise keep the instructions that it began with.
    '--system-prompt-snapshot': resumed && 'off',
    '--resume': resumed,
    '--resume-session-at': forkFrom?.mark,
    '--model': model,
    '--effort': effort,
    '--agent': agent,
  };
  const args = [
    ...['--include-partial-messages', '--forward-subagent-text'],
    ...(forkFrom ? ['--fork-session'] : []),
    ...(context.isSpare ? ['--await-claim'] : []),
    ...accessArgs(access, plan, canConfine),
    ...addDirs.flatMap((folder) => ['--add-dir', folder]),
    ...Object.entries(values).flatMap(([flag, value]) => (value ? [flag, value] : [])),
  ];
  // The variable for effort outranks the flag.
  return {
    args,
    env: {
      ...(canConfine && (await shellVariables(context))),
      CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: '1',
      ...(effort && { CLAUDE_CODE_EFFORT_LEVEL: effort }),
    },
  };
}
