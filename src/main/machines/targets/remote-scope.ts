import { posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Failure, FailureError, toFailure } from '../../../shared/failure.ts';
import { withDeadline } from '../../deadline.ts';
import type { MachineScope } from '../machine.ts';
import type { ExecResult } from '../process/scope.ts';
import { collectOutput, type Ending, type Launch, type Started } from '../process/scope.ts';
import { shellQuote } from '../process/shell-quote.ts';
import { connectionLost, type Link } from './link.ts';
import type { Carrier } from './route.ts';
import { asLine, PROCESS_TREES, REMOTE_MARKER, RUN_FIRST_LINE, scratchName, sh } from './scripts.ts';

// With the time that an agent gets to stop by itself, these keep Stop under five seconds.
const KILL_PATIENCE_MS = 1500;
const KILL_DEADLINE_MS = 3000;
const KILL_ROUND_TRIPS = 6;
const POLL_MS = 50;
const VARIABLE_NAME = /^[A-Za-z_]\w*$/;
/** The status with which `ssh` reports trouble of its own. */
const SSH_FAILED = 255;

export interface RemoteScopePlan {
  link: Link;
  /** For the programs on this computer that carry its processes' input and output. */
  local: Carrier;
  /** Unique within the link. */
  number: number;
  /** The link's folder on the target. */
  privateFolder: string;
  /** The names of the variables that a shell started there inherits. */
  inherited: string[];
  overSsh: boolean;
}

export class RemoteScope implements MachineScope {
  readonly #plan: RemoteScopePlan;
  readonly #marker: string;
  readonly #folder: string;
  readonly #loss = Promise.withResolvers<Failure>();
  readonly lost = this.#loss.promise;
  #started = 0;
  #seen = '';
  #killed: Promise<void> | undefined;

  constructor(plan: RemoteScopePlan) {
    this.#plan = plan;
    this.#marker = `${plan.link.id}.${plan.number}.`;
    this.#folder = posix.join(plan.privateFolder, String(plan.number));
    plan.link.users.add(this.#linkEnded);
  }

  /** If the connection is lost, the program ends with that as its `error`, and never with a status. */
  spawn(launch: Launch): Started {
    const { link, local } = this.#plan;
    link.checkOpen();
    const marker = `${this.#marker}${++this.#started}.`;
    const script = [
      `(${this.#start(launch, marker)})`,
      'status=$?',
      `[ $status != ${SSH_FAILED} ] || ${sh`(umask 077; mkdir -p ${this.#ownStatusMark(marker)})`}`,
      // What the program leaves running would hold the connection open, and so hide that it has ended.
      ...(launch.leavesNothing ? [] : [PROCESS_TREES, `end_tree ${marker} $$`]),
      'exit $status',
    ];
    const { child, ended } = local.spawn(link.route(RUN_FIRST_LINE, 'pipe'));
    child.stdin.write(asLine(script.join('\n')));
    const killCarrier = child.kill.bind(child);
    let signalled: NodeJS.Signals | undefined;
    // To end the `ssh` or the command on this computer would leave the program running.
    child.kill = (signal = 'SIGTERM') => {
      const name = typeof signal === 'string' ? signal : 'SIGKILL';
      const send = sh`left=$(members ${marker}); signal ${name.slice('SIG'.length)} "$left"; [ -n "$left" ]`;
      const endCarrier = (): void => {
        signalled = name;
        killCarrier(name);
      };
      // An interrupted program may have last words.
      if (name !== 'SIGINT') endCarrier();
      link.ask(send).then(({ status }) => status === 0 || endCarrier(), endCarrier);
      return true;
    };
    const explained = ended.then(async (ending): Promise<Ending> => {
      if (ending.code === 0 || this.#killed) return ending;
      const loss = await this.#lossBehind(ending.code === SSH_FAILED && !signalled, marker);
      if (!loss) return signalled ? { code: null, signal: signalled } : ending;
      this.#loss.resolve(loss);
      return { code: null, signal: null, error: new FailureError(loss.kind, loss.message) };
    });
    return { child, ended: explained };
  }

  async exec(launch: Launch): Promise<ExecResult> {
    const started = this.spawn(launch);
    const [result, { error }] = await Promise.all([collectOutput(started), started.ended]);
    // What it printed until then could pass for its whole answer.
    if (error instanceof FailureError) throw error;
    return result;
  }

  async writeScratchFile(name: string, content: string): Promise<string> {
    const { link } = this.#plan;
    if (this.#killed) throw new FailureError('stopped', 'It was stopped before its process could start.');
    const path = posix.join(this.#folder, name);
    const write = sh`exec 2>&1; mkdir -p ${posix.dirname(path)} && printf %s ${content} >${path}`;
    const { status, output } = await link.ask(content.startsWith('#!') ? write + sh` && chmod 700 ${path}` : write);
    if (status === 0) return path;
    throw new Error(`Belay needs a writable home folder on ${link.target} for a run's files: ${String(output).trim()}`);
  }

  /** On a terminal stdin is the person's, so the script travels as a file. */
  async forTerminal(launch: Launch): Promise<Launch> {
    const { link, number } = this.#plan;
    const advice = `Target ${link.target} gave no terminal. Set its terminalCommand in Settings, such as "docker exec -it NAME".`;
    const check = sh`[ -t 0 ] || { echo ${advice}; exit 1; }`;
    await this.writeScratchFile('terminal', `${check}\n${this.#start(launch, this.#marker)}\n`);
    return link.route(`. "$HOME/${scratchName(link.id)}/${number}/terminal"`, 'terminal');
  }

  async takeStock(): Promise<void> {
    // Not awaited: scripts run in order, and Stop must not wait for a target that has gone silent.
    this.#members().catch(() => {});
    await this.#plan.local.takeStock();
  }

  kill(): Promise<void> {
    this.#killed ??= this.#endAll();
    return this.#killed;
  }

  /** A round trip on the link, so that a lost connection is reported as that and not as the program's failure. */
  async #lossBehind(mayBeSshs: boolean, marker: string): Promise<Failure | null> {
    const { link, overSsh } = this.#plan;
    return link
      .ask(sh`[ -e ${this.#ownStatusMark(marker)} ]`)
      .then(({ status }) => (overSsh && mayBeSshs && status !== 0 ? connectionLost(link.target) : null), toFailure);
  }

  /** Is there if the program itself ended with the status that `ssh` uses. */
  #ownStatusMark(marker: string): string {
    return posix.join(this.#folder, `status-${marker}`);
  }

  readonly #linkEnded = (failure: Failure): void => {
    this.#loss.resolve(failure);
    void this.#plan.local.kill();
  };

  /** Variables are set by the shell itself, since arguments to `env` would show in `ps`. */
  #start({ file, args, env, cwd }: Launch, marker: string): string {
    const isName = (name: string): boolean => VARIABLE_NAME.test(name);
    const unwanted = this.#plan.inherited.filter((name) => isName(name) && !Object.hasOwn(env, name));
    const variables = Object.entries({ ...env, [REMOTE_MARKER]: marker }).filter(([name]) => isName(name));
    return [
      ...unwanted.map((name) => `command unset ${name} 2>/dev/null`),
      ...variables.map(([name, value]) => `command export ${shellQuote(`${name}=${value}`)} 2>/dev/null`),
      `cd ${shellQuote(cwd)} && exec ${[file, ...args].map(shellQuote).join(' ')}`,
    ].join('\n');
  }

  /** Whether any was alive. They are remembered, so that one whose parent dies is still known. */
  async #members(signal?: 'TERM' | 'KILL'): Promise<boolean> {
    const find = sh`left=$(members ${this.#marker} ${this.#seen}); printf %s "$left"`;
    this.#seen = String((await this.#plan.link.ask(signal ? `${find}; signal ${signal} "$left"` : find)).output);
    return this.#seen !== '';
  }

  async #endAll(): Promise<void> {
    const { link, local } = this.#plan;
    const endTree = async (): Promise<void> => {
      const forceAt = performance.now() + KILL_PATIENCE_MS;
      // Waits for a stock-taking that is still under way.
      await link.ask(':');
      let alive = await this.#members('TERM');
      for (; alive && performance.now() < forceAt; alive = await this.#members()) await sleep(POLL_MS);
      for (let round = 0; alive && round < 5; round++) alive = await this.#members('KILL');
      await link.ask(sh`rm -rf ${this.#folder}; rmdir "$scratch"`);
    };
    // A link that has ended leaves this to the far side, and a slow one still carries it out when it can.
    const remote = endTree().catch(() => {});
    try {
      await withDeadline(remote, KILL_DEADLINE_MS + KILL_ROUND_TRIPS * link.roundTripMs, () => {
        throw new Error(`${link.target} does not answer. What runs there ends when it does, or by itself within 30 s.`);
      });
    } finally {
      link.users.delete(this.#linkEnded);
      await local.kill();
    }
  }
}
