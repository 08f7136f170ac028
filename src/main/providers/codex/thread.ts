import { z } from 'zod';
import { READ_ONLY } from '../../../shared/access.ts';
import { FailureError } from '../../../shared/failure.ts';
import type { Files } from '../../machines/machine.ts';
import { lineage, pathStyle } from '../../machines/paths/folders.ts';
import type { SessionContext } from '../provider.ts';
import { isSignedOut, readAccount } from './account.ts';
import { findAgent } from './agents.ts';
import type { Connection } from './connection.ts';
import { SIGN_IN } from './errors.ts';
import { conversationHas, joinInstructions, readProjectDocs } from './instructions.ts';
import { HIDING_PROFILE, hidingProfile, policyFor, withoutStandingApprovals } from './policy.ts';
import { HookList, hookStates, type RuleGuard } from './rule-guard.ts';

const ConfigReply = z.object({
  config: z.object({
    project_doc_max_bytes: z.number().nullish(),
    project_doc_fallback_filenames: z.array(z.string()).nullish(),
  }),
  /** The one that wins comes first. */
  layers: z.array(
    z.object({
      name: z.object({ dotCodexFolder: z.string().optional() }),
      config: z.looseObject({ developer_instructions: z.string().optional() }),
    }),
  ),
});

const Thread = z.object({
  thread: z.object({ id: z.string(), path: z.string().nullish() }),
  model: z.string(),
  reasoningEffort: z.string().nullish(),
  approvalPolicy: z.unknown(),
  approvalsReviewer: z.string(),
  activePermissionProfile: z.object({ id: z.string() }).nullish(),
});
export type Thread = z.infer<typeof Thread>;

/** Starts or resumes the conversation in two round trips. Every setting is for this thread alone; none is saved. */
export async function openThread(
  connection: Connection,
  context: SessionContext,
  { savedRules, guard }: { savedRules: boolean; guard: RuleGuard | null },
): Promise<Thread> {
  const { cli, cwd, options, trusted, conversationId } = context;
  const { files, platform } = cli.machine;
  const { dirname } = pathStyle(cwd);
  const access = options.plan ? READ_ONLY : options.access;
  const needsSandbox = access.sandbox === 'read-only' || policyFor(access).approvalPolicy === 'on-request';
  const [account, { config, layers }, hooks, agent, hiddenFile] = await Promise.all([
    readAccount(connection),
    connection.read('config/read', { includeLayers: true, ...(trusted && { cwd }) }, ConfigReply),
    connection.read('hooks/list', { cwds: [cwd] }, HookList),
    options.agent ? findAgent(cli, options.agent) : undefined,
    savedRules && access.sandbox === 'read-only' ? context.writeScratchFile('hidden', '') : null,
    conversationId && checkFolder(connection, files, conversationId, cwd),
    platform === 'win32' && needsSandbox && checkWindowsSandbox(connection),
  ]);
  // Codex would start the turn all the same, and fail only after its retries.
  if (isSignedOut(account)) throw new FailureError('signed-out', `Codex is signed out. ${SIGN_IN}`);

  // Codex also loses the AGENTS.md of parent folders when it leaves a profile that hides a file.
  const passDocs = !trusted || (options.plan && savedRules);
  const docs = passDocs ? await readProjectDocs(files, cwd, config) : [];
  const added = [agent?.developer_instructions ?? [], context.instructions ?? [], docs].flat();
  // Ours replace those in the user's config, so they must include them.
  const own = layers.flatMap((layer) => layer.config.developer_instructions ?? []).slice(0, 1);
  const instructions = added.length > 0 ? joinInstructions([...own, ...added]) : null;

  // Codex judges each folder up to the project's root by itself, and saves trust for one that has no entry.
  const settingsFolders = layers.flatMap(({ name }) => (name.dotCodexFolder ? dirname(name.dotCodexFolder) : []));
  const folders = trusted ? [cwd, ...settingsFolders] : lineage(cwd);
  const trust = { trust_level: trusted ? 'trusted' : 'untrusted' };
  const effort = options.effort ?? agent?.model_reasoning_effort;
  const policy = { ...policyFor(access), ...(hiddenFile && { permissions: HIDING_PROFILE }) };
  const unasked = access.approvals === 'auto';
  const params = {
    ...policy,
    approvalsReviewer: 'user',
    cwd,
    runtimeWorkspaceRoots: [cwd, ...options.addDirs],
    model: options.model ?? agent?.model,
    developerInstructions: instructions?.text,
    config: {
      ...(!unasked && withoutStandingApprovals(layers.map((layer) => layer.config))),
      projects: Object.fromEntries(folders.map((folder) => [folder, trust])),
      'hooks.state': hookStates(hooks, guard),
      // Otherwise a turn without a network never ends.
      'features.unbounded_connection_retries': false,
      ...(hiddenFile && { permissions: hidingProfile(hiddenFile) }),
      ...(passDocs && { project_doc_max_bytes: 0 }),
      ...(effort && { model_reasoning_effort: effort }),
    },
  };
  const opened = conversationId
    ? await connection.read('thread/resume', { ...params, threadId: conversationId, excludeTurns: true }, Thread)
    : await connection.read('thread/start', params, Thread);

  const enforced =
    opened.approvalPolicy === policy.approvalPolicy &&
    opened.approvalsReviewer === 'user' &&
    opened.activePermissionProfile?.id === policy.permissions;
  if (!enforced) {
    throw new FailureError(
      'unsupported',
      `Codex ${cli.version} did not apply the profile ${policy.permissions} with approvals "${policy.approvalPolicy}" ` +
        'from a person. Check its managed requirements, or choose another access level.',
    );
  }

  // A resumed conversation ignores new instructions.
  const { id, path } = opened.thread;
  if (conversationId && instructions && !(path && (await conversationHas(files, path, instructions)))) {
    await addMessage(connection, id, 'developer', instructions.text);
  }
  return opened;
}

/** The model reads it with its next request. */
export async function addMessage(
  connection: Connection,
  threadId: string,
  role: 'developer' | 'user',
  text: string,
): Promise<void> {
  const items = [{ type: 'message', role, content: [{ type: 'input_text', text }] }];
  await connection.request('thread/inject_items', { threadId, items });
}

async function checkFolder(connection: Connection, files: Files, threadId: string, cwd: string): Promise<void> {
  const Reply = z.object({ thread: z.object({ cwd: z.string() }) });
  const began = (await connection.read('thread/read', { threadId }, Reply)).thread.cwd;
  if (((await files.realPath(began)) ?? began) === cwd) return;
  throw new FailureError('conversation', `This conversation began in ${began}. Resume it with that folder as cwd.`);
}

async function checkWindowsSandbox(connection: Connection): Promise<void> {
  const { status } = await connection.read('windowsSandbox/readiness', undefined, z.object({ status: z.string() }));
  if (status === 'ready') return;
  throw new FailureError(
    'unsupported',
    "This access level needs Codex's Windows sandbox. Start `codex` in a terminal once and set the sandbox up.",
  );
}
