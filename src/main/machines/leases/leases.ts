import { FailureError } from '../../../shared/failure.ts';
import type { Redactor } from '../../storage/masking/redact.ts';
import type { Machine } from '../machine.ts';
import { Lease, type LeaseTerms } from './lease.ts';

/** A connection, known by the signal that aborts with it. Its caller's id would stand for all of a Paperclip's heartbeats. */
interface Holder {
  signal: AbortSignal;
}

/** The sandboxes that Paperclip has brought, each with the connection that holds it. */
export class Leases {
  readonly #held = new Map<AbortSignal, Lease>();
  readonly #redactor: Redactor;

  constructor(redactor: Redactor) {
    this.#redactor = redactor;
  }

  open(terms: LeaseTerms, { signal }: Holder): void {
    signal.throwIfAborted();
    if (this.#held.has(signal)) throw new Error('This heartbeat has brought a sandbox already.');
    if (this.#named(terms.name)) throw new Error(`Another heartbeat is at work in the sandbox ${terms.name}.`);
    const lease = new Lease(terms, this.#redactor);
    this.#held.set(signal, lease);
    signal.addEventListener('abort', () => {
      lease.tunnel.cut();
      this.#held.delete(signal);
    });
  }

  of({ signal }: Holder): Lease {
    const lease = this.#held.get(signal);
    if (!lease) throw new Error('This connection has brought no sandbox.');
    return lease;
  }

  isHeldBy({ signal }: Holder, name: string | undefined): boolean {
    return name !== undefined && this.#held.get(signal)?.name === name;
  }

  async machine(name: string): Promise<Machine> {
    const lease = this.#named(name);
    if (!lease) throw outOfReach(name);
    return lease.machine();
  }

  async close(): Promise<void> {
    await Promise.all(this.#held.values().map((lease) => lease.close()));
  }

  #named(name: string): Lease | undefined {
    return this.#held.values().find((lease) => lease.name === name);
  }
}

export function outOfReach(name: string): FailureError {
  const cause = `${name} is a sandbox that Paperclip brings for one heartbeat, and only for that run.`;
  return new FailureError('unsupported', `${cause} Go on with the task in Paperclip.`);
}
