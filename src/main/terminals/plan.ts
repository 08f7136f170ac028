import { onMachine } from '../../shared/target.ts';
import type { TerminalInfo, TerminalRequest } from '../../shared/terminal.ts';
import { oneLine } from '../../shared/text.ts';
import type { Machine } from '../machines/machine.ts';
import { realFolderOn } from '../machines/machine.ts';
import type { Machines } from '../machines/machines.ts';
import type { Launch } from '../machines/process/scope.ts';
import { launchOf } from '../providers/installed-cli.ts';
import type { TerminalCommand } from '../providers/provider.ts';
import type { ProviderService } from '../providers/service.ts';
import { posixShell } from '../runs/scripts/script.ts';
import type { RunService } from '../runs/service.ts';
import type { RunVariables } from '../runs/variables.ts';
import { browserVariables, shellCommand } from './commands.ts';

export interface PlanParts {
  machines: Machines;
  providers: ProviderService;
  runs: RunService;
  variables: RunVariables;
  scratchFolder: string;
}

export interface TerminalPlan {
  about: Omit<TerminalInfo, 'id' | 'createdAt' | 'exit'>;
  machine: Machine;
  launch: Launch;
}

interface CliRequest {
  kind: Exclude<TerminalRequest['kind'], 'shell' | 'script'>;
  provider: string;
  cwd?: string;
  target?: string;
  method?: string;
  conversationId?: string;
  runId?: number;
}

const WORDS: Record<CliRequest['kind'], [noun: string, lack: string]> = {
  interactive: ['terminal', 'has no interface of its own that Belay can start. Run it from a shell.'],
  signIn: ['sign-in', 'has no sign-in that Belay can start. Sign in from a shell, then press Test.'],
  signOut: ['sign-out', 'has no sign-out that Belay can start. Sign out from a shell, then press Test.'],
  resume: ['terminal', 'cannot reopen a conversation in a terminal. Continue it as a run.'],
  takeOver: ['terminal', 'cannot reopen a conversation in a terminal. Send the run a message instead.'],
};

/** Checks a request and works out what to start. It changes no run, so a refusal costs nothing. */
export async function planTerminal(request: TerminalRequest, parts: PlanParts): Promise<TerminalPlan> {
  const { about, machine, launch } = await planProgram(request, parts);
  const ofWorktree = parts.runs.preparation.variablesIn(launch.cwd, machine.target);
  return { about, machine, launch: { ...launch, env: { ...launch.env, ...ofWorktree } } };
}

async function planProgram(request: TerminalRequest, parts: PlanParts): Promise<TerminalPlan> {
  if (request.kind === 'script') return planScript(request.runId, parts);
  if (request.kind === 'shell') return planShell(await parts.machines.get(request.target), request.cwd, parts);
  if (request.kind !== 'takeOver') return planCli(request, parts);
  const { id, provider, cwd, target, conversationId } = parts.runs.get({ id: request.runId });
  if (!conversationId) throw new Error(`Run ${id} has no conversation yet. Take it over once its agent has begun.`);
  return planCli({ ...request, provider, cwd, target, conversationId }, parts);
}

async function planShell(machine: Machine, folder: string, { providers }: PlanParts): Promise<TerminalPlan> {
  const cwd = await realFolderOn(machine, folder, 'The folder');
  // An agent's bridge may have started this host, and a CLI typed into the shell must not pass for that agent's child.
  const ofAgents = providers.all().flatMap(({ dropEnv = [] }) => dropEnv);
  const { command, args, env } = shellCommand(machine.env, machine.platform, ofAgents);
  const shell = await machine.findExecutable(command, env);
  const where = onMachine(machine);
  if (!shell) throw new Error(`Your shell${where}, ${command}, was not found. Correct SHELL and restart Belay.`);
  const noAgent = { provider: null, conversationId: null, runId: null, hint: null };
  return {
    about: { kind: 'shell', title: `Shell${where}`, cwd, target: machine.target, ...noAgent },
    machine,
    launch: { file: shell.file, args: [...shell.args, ...args], env, cwd },
  };
}

async function planScript(runId: number, parts: PlanParts): Promise<TerminalPlan> {
  const { command, cwd, target } = await parts.runs.preparation.runCommandOf(runId);
  const { about, machine, launch } = await planShell(await parts.machines.get(target), cwd, parts);
  const program =
    machine.platform === 'win32'
      ? { file: launch.env.COMSPEC ?? 'cmd.exe', args: ['/d', '/c', command] }
      : { file: await posixShell(machine, launch.env), args: ['-c', command] };
  const title = `${oneLine(command, 60)} (#${runId})`;
  return { about: { ...about, kind: 'script', title }, machine, launch: { ...launch, ...program } };
}

async function planCli(request: CliRequest, parts: PlanParts): Promise<TerminalPlan> {
  const { kind, target, conversationId = null, runId = null } = request;
  const provider = parts.providers.get(request.provider);
  const [noun, lack] = WORDS[kind];
  const resumes = kind === 'resume' || kind === 'takeOver';
  const usual = resumes ? provider.terminal?.resume?.(conversationId ?? '') : provider.terminal?.[kind];
  const { signInMethods } = request.method ? await parts.providers.status(provider.id, false, target) : {};
  const command: TerminalCommand | undefined = request.method
    ? signInMethods?.find(({ id }) => id === request.method)?.terminal
    : (target && kind === 'signIn' && provider.terminal?.signInElsewhere) || usual;
  if (!command) throw new Error(`${provider.label} ${lack}`);
  const installed = await parts.providers.ready(provider, target, runId === null ? {} : parts.variables.of(runId));
  const { machine } = installed;
  const cwd =
    request.cwd === undefined ? machine.neutralFolder : await realFolderOn(machine, request.cwd, 'The folder');
  const browser = target ? {} : browserVariables(installed.env, parts.scratchFolder, machine.platform);
  const env = { ...browser, ...command.env };
  const hint = command.hint ?? null;
  const title = `${provider.label} ${noun}${onMachine(machine)}`;
  return {
    about: { kind, title, provider: provider.id, conversationId, runId, cwd, target, hint },
    machine,
    launch: launchOf(installed, cwd, command.args, { env }),
  };
}
