import { randomBytes } from 'node:crypto';
import type { Writable } from 'node:stream';
import { type Failure, FailureError } from '../../../shared/failure.ts';
import { withDeadline } from '../../deadline.ts';
import { type Reply, replyReader } from './replies.ts';
import type { Carrier, Route } from './route.ts';
import { asLine, HEARTBEAT, keeperScript, RUN_FIRST_LINE, TARGET_PATIENCE_SEC } from './scripts.ts';

const BEAT_MS = 4000;
/** Counted in beats, not by the clock, so that a stall of this process is not taken for one of the network. */
const SILENT_BEATS_WHILE_CONNECTING = 10;
const SILENT_BEATS = 5;
const IDLE_BEATS = 15;
const GOODBYE_MS = 2000;

export interface LinkPlan {
  id: string;
  target: string;
  route: Route;
  scope: Carrier;
  /** Set where an answer takes long enough to count in a deadline. */
  roundTripMs?: number;
  /** Says why no connection was made. */
  refused(stderr: string): Failure;
  /** In place of the usual words for a lost connection. */
  lost?: Failure;
}

/**
 * A shell that stays open on a target while it is in use. It answers small scripts in one round trip, tells whether the
 * target is still there, and ends all that was started on the target once it hears no more from Belay.
 */
export class Link {
  readonly id: string;
  readonly target: string;
  readonly route: Route;
  readonly roundTripMs: number;
  /** Each is told once if the link ends. While there are any, it is in use. */
  readonly users = new Set<(failure: Failure) => void>();
  /** Settles when its local process has gone. */
  readonly ended: Promise<void>;
  readonly #stdin: Writable;
  readonly #waiting: PromiseWithResolvers<Reply>[] = [];
  readonly #heart = setInterval(() => this.#beat(), BEAT_MS);
  readonly #over = Promise.withResolvers<number>();
  readonly #refused: () => Failure;
  readonly #lost: Failure;
  #failure: Failure | undefined;
  #connected = false;
  #silentBeats = 0;
  #idleBeats = 0;

  constructor({ id, target, route, scope, refused, roundTripMs = 0, lost = connectionLost(target) }: LinkPlan) {
    this.id = id;
    this.target = target;
    this.route = route;
    this.roundTripMs = roundTripMs;
    this.#lost = lost;
    const fence = randomBytes(16).toString('hex');
    const { child, ended } = scope.spawn(route(RUN_FIRST_LINE, 'link'));
    let stderr = '';
    this.#refused = () => refused(stderr);
    this.#stdin = child.stdin;
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-4000);
    });
    const read = replyReader(fence);
    child.stdout.on('data', (chunk: Buffer) => {
      this.#silentBeats = 0;
      for (const reply of read(chunk)) {
        this.#connected = true;
        this.#waiting.shift()?.resolve(reply);
      }
    });
    // The `ssh` process lives on while others share its connection, so the end of the shell shows only in its output.
    child.stdout.on('end', () => this.#connected && this.#fail());
    void ended.then(({ error }) => {
      stderr += error?.message ?? '';
      this.#fail();
    });
    this.ended = this.#over.promise.then(async (patienceMs) => {
      await withDeadline<unknown>(ended, patienceMs, () => undefined);
      await scope.kill();
    });
    child.stdin.write(asLine(keeperScript(id, fence, TARGET_PATIENCE_SEC)));
    // An empty script, whose reply swallows whatever the login printed before the shell started.
    this.#send(':').catch(() => {});
  }

  get isOpen(): boolean {
    return !this.#failure;
  }

  /** Throws why it ended, if it has. */
  checkOpen(): void {
    if (this.#failure) throw new FailureError(this.#failure.kind, this.#failure.message);
  }

  /** Scripts run one after the other, so each must be quick. Rejects only when the link has ended. */
  ask(script: string): Promise<Reply> {
    this.keepOpen();
    return this.#send(script);
  }

  keepOpen(): void {
    this.#idleBeats = 0;
  }

  close(): Promise<void> {
    this.#end(
      { kind: 'stopped', message: `Belay closed its connection to ${this.target}.` },
      GOODBYE_MS + this.roundTripMs,
    );
    return this.ended;
  }

  async #send(script: string): Promise<Reply> {
    this.checkOpen();
    const reply = Promise.withResolvers<Reply>();
    this.#waiting.push(reply);
    this.#stdin.write(asLine(script));
    return reply.promise;
  }

  #beat(): void {
    if (this.users.size > 0) this.keepOpen();
    if (++this.#silentBeats > (this.#connected ? SILENT_BEATS : SILENT_BEATS_WHILE_CONNECTING)) this.#fail();
    else if (++this.#idleBeats > IDLE_BEATS) void this.close();
    else this.#send(HEARTBEAT).catch(() => {});
  }

  #fail(): void {
    this.#end(this.#connected ? this.#lost : this.#refused(), 0);
  }

  #end(failure: Failure, patienceMs: number): void {
    if (this.#failure) return;
    this.#failure = failure;
    clearInterval(this.#heart);
    this.#stdin.end();
    for (const tell of this.users) tell(failure);
    for (const { reject } of this.#waiting.splice(0)) reject(new FailureError(failure.kind, failure.message));
    this.#over.resolve(patienceMs);
  }
}

export function connectionLost(target: string): Failure {
  const message = `The connection to ${target} was lost, and what ran there ends with it. Send a message to resume.`;
  return { kind: 'network', message };
}
