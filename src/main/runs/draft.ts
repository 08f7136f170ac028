import { type Access, isSandboxed, READ_ONLY } from '../../shared/access.ts';
import type { CallerRecord } from '../../shared/caller.ts';
import { keyInWords } from '../../shared/explain-input.ts';
import { ProviderOptions, RequestedOptions, type Run, type RunOptions, type StartRequest } from '../../shared/run.ts';
import { NO_USAGE } from '../../shared/usage.ts';
import type { Machine } from '../machines/machine.ts';
import { realFolderOn } from '../machines/machine.ts';
import { overlap, pathStyle } from '../machines/paths/folders.ts';
import { worktreeHolding } from '../projects/worktrees/folder.ts';
import { readInstructionsOn } from '../providers/instructions.ts';
import type { Provider } from '../providers/provider.ts';
import { type Role, roleWarnings } from '../providers/roles.ts';
import { shortTitle } from './title.ts';

export interface DraftContext {
  provider: Provider;
  role: Role | undefined;
  machine: Machine;
  starter: CallerRecord;
  parentId: number | null;
  redact(text: string): string;
}

/** Checks a request against the disk and the provider, and makes the run that it asks for. */
export async function draftRun(request: StartRequest, context: DraftContext): Promise<Omit<Run, 'id'>> {
  const { provider, role, redact, machine } = context;
  const cwd = await realFolderOn(machine, request.cwd, 'The folder');
  const options: RunOptions = {
    ...RequestedOptions.parse(request),
    access: accessOf(request, role),
    agent: request.agent,
    plan: request.plan ?? false,
    addDirs: await Promise.all(
      (request.addDirs ?? []).map((folder) => realFolderOn(machine, folder, 'An extra folder')),
    ),
    instructionsFile: request.instructionsFile ? pathStyle(cwd).resolve(cwd, request.instructionsFile) : undefined,
    graceSec: request.graceSec,
    slashCommands: request.slashCommands ?? false,
  };
  checkSupported(request, context);
  if ((request.base !== undefined || request.uncommitted) && !request.isolation) {
    throw new Error('base and uncommitted say what a worktree starts from. Add isolation "worktree", or --worktree.');
  }
  checkAccess(options, cwd, context);
  if (options.instructionsFile) await readInstructionsOn(machine, options.instructionsFile);

  const name = redact(request.name ?? `${provider.id}:${request.agent ?? 'default'}`);
  return {
    name,
    title: shortTitle(redact(request.prompt)) || name,
    provider: provider.id,
    owner: request.owner ?? null,
    startedBy: context.starter.name,
    starter: context.starter,
    parentId: context.parentId,
    cwd,
    target: machine.target,
    options,
    status: 'queued',
    answer: null,
    error: null,
    denied: [],
    warnings: role ? roleWarnings(role) : [],
    messages: [],
    progress: { turns: 0, steps: 0, action: null, lastTool: null },
    subAgents: [],
    conversationId: request.conversationId ?? null,
    resumed: request.conversationId ? true : undefined,
    usage: NO_USAGE,
    budget: request.maxTokens ? { limit: request.maxTokens, step: request.maxTokens } : null,
    handedFrom: null,
    handedTo: null,
    keepOpen: request.keepOpen ?? false,
    closed: false,
    createdAt: Date.now(),
    endedAt: null,
    lastSeq: 0,
  };
}

function accessOf(request: StartRequest, role: Role | undefined): Access {
  const sandbox = request.sandbox ?? role?.sandbox ?? 'workspace-write';
  return sandbox === 'none' || sandbox === 'read-only' ? READ_ONLY : { sandbox, approvals: request.approvals ?? 'ask' };
}

function checkSupported(request: StartRequest, { provider: { label, capabilities }, starter }: DraftContext): void {
  const isSet = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));
  const refused = ProviderOptions.keyof().options.filter(
    (name) => isSet(request[name]) && !capabilities.options.includes(name),
  );
  if (refused.length === 0) return;
  const names = ['window', 'terminal', 'device'].includes(starter.kind) ? refused.map(keyInWords) : refused;
  throw new Error(`${label} does not support ${names.join(' or ')}. Leave it out, or use another provider.`);
}

export function checkAccess(
  { access, addDirs }: RunOptions,
  cwd: string,
  { provider, machine }: Pick<DraftContext, 'provider' | 'machine'>,
): void {
  const refusal = provider.refuseAccess(access, machine.platform);
  if (refusal)
    throw new Error(`${provider.label} cannot run with ${access.sandbox} and ${access.approvals}. ${refusal}`);
  const { privateFolder, keptFolder } = machine;
  const outsideWorktrees = [cwd, ...addDirs].filter((folder) => !worktreeHolding(folder, keptFolder));
  const own = [privateFolder, keptFolder].find((each) => outsideWorktrees.some((folder) => overlap(folder, each)));
  if (isSandboxed(access) && own) {
    throw new Error(
      `An agent that works unasked there could rewrite Belay's own settings in ${own}. Choose a project folder, or approvals "ask".`,
    );
  }
}
