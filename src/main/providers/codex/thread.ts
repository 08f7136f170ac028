import { z } from 'zod';
import { type Access, isSandboxed } from '../../../shared/access.ts';
import { FailureError } from '../../../shared/failure.ts';
import type { Boundary } from '../../approvals/confinement/boundary.ts';
import type { Files } from '../../machines/machine.ts';
import { lineage, pathStyle } from '../../machines/paths/folders.ts';
import { checkConversationFolder } from '../conversation-folder.ts';
import type { SessionContext } from '../provider.ts';
import { isSignedOut, readAccount } from './account.ts';
import type { CustomAgent } from './agents.ts';
import { merge, readSettings, tableAt } from './config.ts';
import type { Connection } from './connection.ts';
import { SIGN_IN } from './errors.ts';
import { HookList, hasOtherHooks, hasOwnHook, hookStates } from './hook-relay.ts';
import { conversationHas, joinInstructions, readProjectDocs } from './instructions.ts';
import { sayWhatIsLeftOut } from './left-out.ts';
import { checkChoice, readModels } from './models.ts';
import { type PermissionHook, permissionHooksIn } from './permission-hooks.ts';
import { confinedPolicy, openPolicy, type Policy } from './policy.ts';
import { proveForRun, readLeeway } from './sandbox.ts';
import { toolSettings } from './tool-settings.ts';
import { isDenial, readUserProfile } from './user-profile.ts';

const Opened = z.object({
  thread: z.object({ id: z.string(), path: z.string().nullish() }),
  model: z.string(),
  reasoningEffort: z.string().nullish(),
  approvalPolicy: z.unknown(),
  approvalsReviewer: z.string(),
  activePermissionProfile: z.object({ id: z.string() }).nullish(),
});

/** An open conversation, and how it is held. */
export interface Thread {
  id: string;
  model: string;
  effort: string | null | undefined;
  access: Access;
  permissions: string;
  /** Set where commands run unasked in a sandbox. */
  boundary: Boundary | null;
  /** Whether the user's own profile denies a path. */
  deniesPaths: boolean;
  /** Whether Codex starts programs of the user's own during a turn: hooks, or `notify`. */
  startsPrograms: boolean;
  permissionHooks: PermissionHook[];
}

export interface ThreadOrder {
  access: Access;
  /** The conversation to resume, or `null` for a new one. */
  conversationId: string | null;
  hasSavedRules: boolean;
  needsHook: boolean;
  /** Whether this process has opened it before. */
  isReload: boolean;
  agent: CustomAgent | undefined;
}

const HIDES_NOTHING =
  'This Windows sandbox of Codex stops writes, but commands can read your credentials. Only the elevated one hides them: set windows.sandbox to "elevated" in its config.toml.';

interface Requester {
  request(method: string, params: object): Promise<unknown>;
}

/** Starts or resumes the conversation in two round trips. Every setting is for this thread alone; none is saved. */
export async function openThread(connection: Connection, context: SessionContext, order: ThreadOrder): Promise<Thread> {
  const { cli, cwd, options, trusted } = context;
  const { access, conversationId, agent } = order;
  const fork = conversationId ? undefined : context.forkFrom;
  const { files, platform } = cli.machine;
  const isConfined = access.sandbox === 'read-only' || isSandboxed(access);
  const [account, settings, hooks, leeway, confinedBy] = await Promise.all([
    readAccount(connection),
    readSettings(connection, cwd, trusted),
    connection.read('hooks/list', { cwds: [cwd] }, HookList),
    readLeeway(connection),
    isConfined ? context.boundary(access) : null,
    conversationId && checkFolder(connection, files, conversationId, cwd),
  ]);
  // Codex would start the turn all the same, and fail only after its retries.
  if (isSignedOut(account)) throw new FailureError('signed-out', `Codex is signed out. ${SIGN_IN}`);
  if (order.needsHook && !hasOwnHook(hooks)) throw hookFailure("Codex's managed requirements turn Belay's hook off");

  const { loaded } = settings;
  // Where an administrator forbids lifting the sandbox, `ask` lets commands read in it, and asks for all else.
  const staysConfined = access.approvals === 'ask' && !leeway.mayLiftSandbox;
  const boundary = confinedBy ?? (staysConfined ? await context.boundary(access) : null);
  const user = readUserProfile(settings, [cwd, ...options.addDirs], cli.home);
  const isFullSandbox = platform !== 'win32' || tableAt(loaded, 'windows').sandbox === 'elevated';
  const hides = access.sandbox === 'read-only' && (isFullSandbox || order.hasSavedRules);
  const policy = boundary
    ? confinedPolicy(access, boundary, user, { hides, filtersHosts: leeway.filtersHosts && isFullSandbox })
    : openPolicy(access, user, platform);

  const docs = trusted ? [] : await readProjectDocs(files, { cwd, home: cli.home }, loaded);
  const added = [agent?.developer_instructions ?? [], context.instructions ?? [], docs].flat();
  // Ours replace those in the user's config, so they must include them.
  const own = typeof loaded.developer_instructions === 'string' ? [loaded.developer_instructions] : [];
  const instructions = added.length > 0 ? joinInstructions([...own, ...added]) : null;

  // Codex judges each folder up to the project's root by itself, and saves trust for one that has no entry.
  const folders = trusted
    ? [cwd, ...settings.projectFolders.map((each) => pathStyle(cwd).dirname(each))]
    : lineage(cwd);
  const trust = { trust_level: trusted ? 'trusted' : 'untrusted' };
  const wanted = { model: options.model ?? agent?.model, effort: options.effort ?? agent?.model_reasoning_effort };
  const features = tableAt(loaded, 'features');
  const userHasHooksOff = (features.hooks ?? features.codex_hooks) === false;
  const params = {
    permissions: policy.permissions,
    approvalPolicy: policy.approvalPolicy,
    approvalsReviewer: 'user',
    cwd,
    runtimeWorkspaceRoots: [cwd, ...options.addDirs],
    model: wanted.model,
    developerInstructions: instructions?.text,
    config: {
      ...merge(await toolSettings(cli, access, settings), policy.config, {
        // A table here would replace the flag that turns hooks on. Without the other, a turn with no network never ends.
        features: { hooks: true, unbounded_connection_retries: false },
      }),
      projects: Object.fromEntries(folders.flatMap((folder) => trustKeys(folder, platform)).map((key) => [key, trust])),
      'hooks.state': hookStates(hooks, order.needsHook || boundary !== null, userHasHooksOff),
      ...(!trusted && { project_doc_max_bytes: 0 }),
      ...(wanted.effort && { model_reasoning_effort: wanted.effort }),
    },
  };
  const [opened, models] = await Promise.all([
    conversationId
      ? connection.read('thread/resume', { ...params, threadId: conversationId, excludeTurns: true }, Opened)
      : fork
        ? connection.read(
            'thread/fork',
            { ...params, threadId: fork.conversationId, lastTurnId: fork.mark, excludeTurns: true },
            Opened,
          )
        : connection.read('thread/start', params, Opened),
    wanted.effort ? readModels(connection, true) : [],
    boundary && proveForRun(connection, context, boundary, loaded),
    !order.isReload && sayWhatIsLeftOut(context, settings),
  ]);
  checkEnforced(opened, policy, cli.version);
  checkChoice(wanted, opened, models);
  if (access.sandbox === 'read-only' && !hides && !order.isReload) {
    context.emit({ type: 'notice', level: 'warning', text: HIDES_NOTHING });
  }

  // A resumed conversation ignores new instructions.
  const { id, path } = opened.thread;
  if ((conversationId || fork) && instructions && !(path && (await conversationHas(files, path, instructions)))) {
    await addMessage(connection, id, 'developer', instructions.text);
  }
  const { model, reasoningEffort: effort } = opened;
  return {
    ...{ id, model, effort, access, permissions: policy.permissions, boundary },
    deniesPaths: user.rules.some(isDenial),
    startsPrograms: hasOtherHooks(hooks) || loaded.notify !== undefined,
    permissionHooks: userHasHooksOff ? [] : permissionHooksIn(hooks, trusted),
  };
}

/** On Windows, Codex saves trust under a path with its ASCII letters in lower case, and looks there first. */
export function trustKeys(folder: string, platform: NodeJS.Platform): string[] {
  return platform === 'win32' ? [folder, folder.replace(/[A-Z]/g, (letter) => letter.toLowerCase())] : [folder];
}

export function hookFailure(cause: string): FailureError {
  return new FailureError(
    'unsupported',
    `${cause}, so Belay cannot check commands before they run, nor keep Codex's saved rules from running them unasked. ` +
      'Check your PreToolUse hooks, or choose approvals "ask" and move any files out of .codex/rules.',
  );
}

function checkEnforced(opened: z.infer<typeof Opened>, policy: Policy, version: string | null): void {
  const { approvalPolicy, approvalsReviewer, activePermissionProfile } = opened;
  const asksAsTold = approvalPolicy === policy.approvalPolicy && approvalsReviewer === 'user';
  if (asksAsTold && activePermissionProfile?.id === policy.permissions) return;
  throw new FailureError(
    'unsupported',
    `Codex ${version} did not apply the profile ${policy.permissions} with approvals "${policy.approvalPolicy}" ` +
      'from a person. Check its managed requirements, or choose another access level.',
  );
}

/** The model reads it with its next request. */
export async function addMessage(
  connection: Requester,
  threadId: string,
  role: 'developer' | 'user',
  text: string,
): Promise<void> {
  const items = [{ type: 'message', role, content: [{ type: 'input_text', text }] }];
  await connection.request('thread/inject_items', { threadId, items });
}

/** A reply has no room for a reason, so it goes into the conversation first. */
export function addDenial(connection: Requester, threadId: string, whose: string, reason: string): Promise<void> {
  return addMessage(
    connection,
    threadId,
    'user',
    `<denial>\n${whose} request was denied. Reason: ${reason}\n</denial>`,
  );
}

async function checkFolder(connection: Connection, files: Files, threadId: string, cwd: string): Promise<void> {
  const Reply = z.object({ thread: z.object({ cwd: z.string() }) });
  const began = (await connection.read('thread/read', { threadId }, Reply)).thread.cwd;
  await checkConversationFolder(files, began, cwd);
}
