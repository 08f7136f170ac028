import type { TerminalInfo, TerminalRequest } from '../../shared/terminal.ts';
import { realFolder } from '../folders.ts';
import type { Environment } from '../process/cli.ts';
import { findExecutable } from '../process/lookup.ts';
import type { Launch } from '../process/scope.ts';
import { launchOf } from '../providers/installed-cli.ts';
import type { ProviderService } from '../providers/service.ts';
import type { RunService } from '../runs/service.ts';
import { browserVariables, shellCommand } from './commands.ts';

export interface PlanParts {
  env: Environment;
  providers: ProviderService;
  runs: RunService;
  scratchFolder: string;
  /** An empty folder, so that signing in loads no project. */
  probeFolder: string;
}

export interface TerminalPlan {
  about: Omit<TerminalInfo, 'id' | 'createdAt' | 'exit'>;
  launch: Launch;
}

interface CliRequest {
  kind: Exclude<TerminalRequest['kind'], 'shell'>;
  provider: string;
  cwd?: string;
  conversationId?: string;
  runId?: number;
}

const WORDS: Record<CliRequest['kind'], [title: string, lack: string]> = {
  interactive: ['terminal', 'has no interface of its own that Belay can start. Run it from a shell.'],
  signIn: ['sign-in', 'has no sign-in that Belay can start. Sign in from a shell, then press Test.'],
  signOut: ['sign-out', 'has no sign-out that Belay can start. Sign out from a shell, then press Test.'],
  resume: ['terminal', 'cannot reopen a conversation in a terminal. Continue it as a run.'],
  takeOver: ['terminal', 'cannot reopen a conversation in a terminal. Send the run a message instead.'],
};

/** Checks a request and works out what to start. It changes no run, so a refusal costs nothing. */
export async function planTerminal(request: TerminalRequest, parts: PlanParts): Promise<TerminalPlan> {
  if (request.kind === 'shell') return planShell(realFolder(request.cwd, 'The folder'), parts.env);
  if (request.kind !== 'takeOver') return planCli(request, parts);
  const { id, provider, cwd, conversationId } = parts.runs.get({ id: request.runId });
  if (!conversationId) throw new Error(`Run ${id} has no conversation yet. Take it over once its agent has begun.`);
  return planCli({ ...request, provider, cwd, conversationId }, parts);
}

async function planShell(cwd: string, base: Environment): Promise<TerminalPlan> {
  const { command, args, env } = shellCommand(base, process.platform);
  const shell = await findExecutable(command, env);
  if (!shell) throw new Error(`Your shell, ${command}, was not found. Correct SHELL and restart Belay.`);
  return {
    about: { kind: 'shell', title: 'Shell', provider: null, conversationId: null, runId: null, cwd, hint: null },
    launch: { file: shell.file, args: [...shell.args, ...args], env, cwd },
  };
}

async function planCli(request: CliRequest, parts: PlanParts): Promise<TerminalPlan> {
  const { kind, conversationId = null, runId = null } = request;
  const provider = parts.providers.get(request.provider);
  const [title, lack] = WORDS[kind];
  const resumes = kind === 'resume' || kind === 'takeOver';
  const command = resumes ? provider.terminal?.resume?.(conversationId ?? '') : provider.terminal?.[kind];
  if (!command) throw new Error(`${provider.label} ${lack}`);
  const cwd = request.cwd === undefined ? parts.probeFolder : realFolder(request.cwd, 'The folder');
  const installed = await parts.providers.ready(provider);
  const env = { ...browserVariables(installed.env, parts.scratchFolder, process.platform), ...command.env };
  const hint = command.hint ?? null;
  return {
    about: { kind, title: `${provider.label} ${title}`, provider: provider.id, conversationId, runId, cwd, hint },
    launch: launchOf(installed, cwd, command.args, { env }),
  };
}
