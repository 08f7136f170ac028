import { type Access, READ_ONLY } from '../../shared/access.ts';
import type { Run, RunOptions, RunRequest, StartRequest } from '../../shared/run.ts';
import { oneLine } from '../../shared/text.ts';
import { NO_USAGE } from '../../shared/usage.ts';
import type { Machine } from '../machines/machine.ts';
import { realFolderOn } from '../machines/machine.ts';
import { overlap, pathStyle } from '../machines/paths/folders.ts';
import { worktreeHolding } from '../projects/worktrees/folder.ts';
import { readInstructionsOn } from '../providers/instructions.ts';
import type { OptionalFeature, Provider } from '../providers/provider.ts';
import type { Role } from '../providers/roles.ts';

export interface DraftContext {
  provider: Provider;
  role: Role | undefined;
  machine: Machine;
  startedBy: string;
  parentId: number | null;
  redact(text: string): string;
}

/** Checks a request against the disk and the provider, and makes the run that it asks for. */
export async function draftRun(request: StartRequest, context: DraftContext): Promise<Omit<Run, 'id'>> {
  const { provider, role, redact, machine } = context;
  const cwd = await realFolderOn(machine, request.cwd, 'cwd');
  const options: RunOptions = {
    access: accessOf(request, role),
    agent: request.agent,
    model: request.model,
    effort: request.effort,
    plan: request.plan ?? false,
    addDirs: await Promise.all(
      (request.addDirs ?? []).map((folder) => realFolderOn(machine, folder, 'An entry of addDirs')),
    ),
    instructionsFile: request.instructionsFile ? pathStyle(cwd).resolve(cwd, request.instructionsFile) : undefined,
    timeoutSec: request.timeoutSec,
    graceSec: request.graceSec,
    slashCommands: request.slashCommands ?? false,
    project: request.project,
    newProject: request.newProject,
  };
  checkSupported(request, context);
  checkAccess(options, cwd, context);
  if (options.instructionsFile) await readInstructionsOn(machine, options.instructionsFile);

  const name = redact(request.name ?? `${provider.id}:${request.agent ?? 'default'}`);
  return {
    name,
    title: oneLine(redact(request.prompt.trim().split('\n', 1)[0] ?? ''), 80) || name,
    provider: provider.id,
    owner: request.owner ?? null,
    startedBy: context.startedBy,
    parentId: context.parentId,
    cwd,
    target: machine.target,
    options,
    status: 'queued',
    answer: null,
    error: null,
    denied: [],
    warnings: [],
    progress: { turns: 0, steps: 0, action: null, lastTool: null },
    subAgents: [],
    conversationId: request.conversationId ?? null,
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

function accessOf(request: RunRequest, role: Role | undefined): Access {
  const sandbox = request.sandbox ?? role?.sandbox ?? 'workspace-write';
  return sandbox === 'none' || sandbox === 'read-only' ? READ_ONLY : { sandbox, approvals: request.approvals ?? 'ask' };
}

function checkSupported(request: RunRequest, { provider, role }: DraftContext): void {
  const used: [argument: string, feature: OptionalFeature, value: unknown][] = [
    ['model', 'model', request.model],
    ['effort', 'effort', request.effort],
    ['plan', 'plan', request.plan],
    ['addDirs', 'addDirs', request.addDirs?.length],
    ['instructionsFile', 'instructions', request.instructionsFile],
    ['agent', 'instructions', role],
    ['conversationId', 'conversationId', request.conversationId],
    ['slashCommands', 'slashCommands', request.slashCommands],
    ['project', 'project', request.project],
    ['newProject', 'newProject', request.newProject],
  ];
  const refused = used.filter(([, feature, value]) => value && !provider.supports.includes(feature));
  if (refused.length === 0) return;
  const names = refused.map(([argument]) => argument).join(' or ');
  throw new Error(`${provider.label} does not support ${names}. Leave it out, or use another provider.`);
}

function checkAccess({ access, addDirs }: RunOptions, cwd: string, { provider, machine }: DraftContext): void {
  const refusal = provider.refuseAccess(access, machine.platform);
  if (refusal)
    throw new Error(`${provider.label} cannot run with ${access.sandbox} and ${access.approvals}. ${refusal}`);
  const sandboxedAndUnasked = access.sandbox === 'workspace-write' && access.approvals === 'auto';
  const { privateFolder, target } = machine;
  const isPrivate = (folder: string): boolean =>
    overlap(folder, privateFolder) && (target !== undefined || !worktreeHolding(folder, privateFolder));
  if (sandboxedAndUnasked && [cwd, ...addDirs].some(isPrivate)) {
    throw new Error(
      `An agent that works unasked there could rewrite Belay's own settings in ${privateFolder}. Choose a project folder, or approvals "ask".`,
    );
  }
}
