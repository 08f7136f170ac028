import { randomBytes } from 'node:crypto';
import { posix } from 'node:path';
import {
  type AdapterExecutionTargetPaperclipBridgeHandle,
  type AdapterSandboxExecutionTarget,
  type PreparedAdapterExecutionTargetRuntime,
  prepareAdapterExecutionTargetRuntime,
  startAdapterExecutionTargetPaperclipBridge,
  startAdapterExecutionTargetProcessSessionBridge,
} from '@paperclipai/adapter-utils/execution-target';
import { withDeadline } from '../main/deadline.ts';
import { FAR_END } from '../main/machines/leases/far-end.ts';
import type { Environment } from '../main/machines/process/environment.ts';
import { PROCESS_TREES, REMOTE_MARKER, scratchName, sh } from '../main/machines/targets/scripts.ts';
import type { Call } from '../shared/api/index.ts';
import { messageOf } from '../shared/failure.ts';
import { oneLine } from '../shared/text.ts';
import { type Carrying, carry } from './carry.ts';
import type { SandboxPlace } from './place.ts';

type Runner = NonNullable<AdapterSandboxExecutionTarget['runner']>;

const ADAPTER_KEY = 'belay';
const COMMAND_TIMEOUT_MS = 30_000;
const BRIDGE_STOP_MS = 15_000;
/** For the one command that lasts as long as the heartbeat, which may wait for a person. Belay times the run itself. */
const SESSION_TIMEOUT_SEC = 7 * 24 * 3600;
/** The commands that Paperclip's bridge runs to pass one write in, and one out. */
const COMMANDS_IN = 3;
const COMMANDS_OUT = 3;
const MAX_COMMAND_MS = 3000;

/** How a sandbox was left. */
export interface Departure {
  /** Whether its processes are known to be gone. */
  isStill: boolean;
  /** Why the heartbeat's work may not all have arrived. */
  loss: { code: string; message: string } | null;
}

/** One stay in a managed sandbox, through Paperclip's own runner, workspace sync and bridges. */
export class Sandbox {
  readonly #call: Call;
  readonly #place: SandboxPlace;
  readonly #runId: string;
  readonly #marker = randomBytes(8).toString('hex');
  /** Last first. */
  readonly #bridges: { stop(): Promise<void> }[] = [];
  #home: string | undefined;
  #commandMs = 0;
  #workspace: PreparedAdapterExecutionTargetRuntime | undefined;
  #api: AdapterExecutionTargetPaperclipBridgeHandle | null = null;
  #carrying: Carrying | undefined;

  constructor(call: Call, place: SandboxPlace, runId: string) {
    this.#call = call;
    this.#place = place;
    this.#runId = runId;
  }

  /** Comes before every other step. Whatever fails after it, call `leave`. */
  async enter(variables: Environment): Promise<void> {
    const began = performance.now();
    const script = 'command -v node >/dev/null || exit 127; printf %s "$HOME"';
    const { exitCode, stdout, stderr } = await this.#shell(script, variables).catch((error: unknown) => {
      throw new Error(`Paperclip's sandbox cannot be reached: ${messageOf(error)}`);
    });
    this.#commandMs = Math.min(MAX_COMMAND_MS, Math.ceil(performance.now() - began));
    if (exitCode === 127)
      throw new Error("The sandbox has no Node, which Paperclip's bridges need. Add it to the image.");
    if (exitCode !== 0) throw new Error(`Paperclip's sandbox ran no command: ${oneLine(stderr, 300) || 'no answer'}`);
    if (!posix.isAbsolute(stdout)) throw new Error('Belay needs HOME to be set in the sandbox, to a writable folder.');
    this.#home = stdout;
  }

  /** `leave` brings it back. */
  async copyWorkspace(folder: string): Promise<void> {
    const { target, cwd } = this.#place;
    this.#workspace = await prepareAdapterExecutionTargetRuntime({
      ...{ runId: this.#runId, adapterKey: ADAPTER_KEY, target },
      ...{ workspaceLocalDir: folder, workspaceRemoteDir: cwd },
    });
  }

  /** Gives the variables by which the agent reaches Paperclip's API. `token` itself stays on this computer. */
  async openApi(token: string): Promise<Environment> {
    const { enableSandboxDuplexBridge, duplexObservabilityRecorder } = this.#place.target;
    this.#api = await startAdapterExecutionTargetPaperclipBridge({
      ...this.#forBridge(),
      ...{ hostApiToken: token, enableSandboxDuplexBridge, duplexObservabilityRecorder },
    });
    if (this.#api) this.#bridges.unshift(this.#api);
    return this.#api?.env ?? {};
  }

  /** Makes the sandbox a target of the host's. Call it last: the session may hold the provider's only shell. */
  async connect(variables: Environment): Promise<void> {
    const { name, target } = this.#place;
    const isStreamed = target.effectiveCapabilities?.incrementalSessionOutput === true;
    const [inMs, outMs] = [COMMANDS_IN * this.#commandMs, isStreamed ? 0 : COMMANDS_OUT * this.#commandMs];
    const session = await startAdapterExecutionTargetProcessSessionBridge({
      ...this.#forBridge(),
      command: 'sh',
      // If Paperclip can no longer come to clean up, the sandbox does that by itself.
      args: ['-c', `${sh`node -e ${FAR_END} ${outMs} && exit`}\n${this.#sweep()}\nexit 1`],
      cwd: '/',
      env: variables,
      timeoutSec: SESSION_TIMEOUT_SEC,
      streamOutputViaSession: isStreamed,
    });
    if (!session) throw new Error('Paperclip opened no process session in its sandbox.');
    this.#bridges.unshift(session);
    await this.#call('lease.open', { name, marker: this.#marker, roundTripMs: 2 * (inMs + outMs) + 300 });
    this.#carrying = carry(this.#call, session.agentCommand, inMs);
  }

  /** What Paperclip's bridge has said of a fault. */
  get complaint(): string | null {
    return this.#carrying?.complaint() ?? null;
  }

  /** Ends all that was started there, and then brings back the workspace if an agent `hasWorked`. Never rejects. */
  async leave(hasWorked: boolean): Promise<Departure> {
    const api = this.#api?.settleRunDisposition?.();
    // Each step may fail for a host or a sandbox that is gone, and the sweep does not depend on any of them.
    if (this.#carrying) await this.#call('lease.close').catch(() => {});
    this.#carrying?.stop();
    for (const bridge of this.#bridges) await withDeadline(bridge.stop(), BRIDGE_STOP_MS, () => {}).catch(() => {});
    const swept = this.#home ? await this.#shell(this.#sweep()).catch(() => null) : null;
    const isStill = swept?.exitCode === 0;
    try {
      if (hasWorked) await this.#workspace?.restoreWorkspace();
    } catch (error) {
      const message = `The agent's files could not be brought back from the sandbox: ${oneLine(messageOf(error), 500)}`;
      return { isStill, loss: { code: 'belay_not_restored', message } };
    }
    const message = `The sandbox lost its way to Paperclip's API (${api?.lossReason}), so calls may be missing.`;
    return { isStill, loss: api?.failed ? { code: 'belay_network', message } : null };
  }

  /** Ends every process of this stay and removes its folders. Fails if a process is left. */
  #sweep(): string {
    const [marker, folders] = [`${this.#marker}.`, this.#folder()];
    return `${PROCESS_TREES}\n${sh`end_tree ${marker}; rm -rf ${folders}*; [ -z "$(members ${marker})" ]`}`;
  }

  /** Not in the workspace, where an agent could write to the session's input and so run commands past its cards. */
  #folder(): string {
    return posix.join(this.#home ?? '/', scratchName(this.#marker));
  }

  #forBridge(): { runId: string; adapterKey: string; runtimeRootDir: string; target: AdapterSandboxExecutionTarget } {
    const { target, runner } = this.#place;
    const marked: Runner = {
      openDuplexChannel: runner.openDuplexChannel?.bind(runner),
      execute: (command) =>
        runner.execute({
          ...command,
          env: { ...command.env, [REMOTE_MARKER]: `${this.#marker}.` },
          timeoutMs: command.useSession ? command.timeoutMs : COMMAND_TIMEOUT_MS,
        }),
    };
    // A test of the environment copies no workspace, so that folder may not exist.
    const ownTarget = { ...target, runner: marked, remoteCwd: '/' };
    return { runId: this.#runId, adapterKey: ADAPTER_KEY, runtimeRootDir: this.#folder(), target: ownTarget };
  }

  #shell(script: string, env: Environment = {}): ReturnType<Runner['execute']> {
    const command = { command: 'sh', args: ['-c', script], cwd: '/', env };
    return this.#place.runner.execute({ ...command, timeoutMs: COMMAND_TIMEOUT_MS, bypassSession: true });
  }
}
