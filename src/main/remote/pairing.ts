import { randomBytes, randomInt } from 'node:crypto';
import type { Pairing, PairRequest } from '../../shared/remote.ts';
import { isSameSecret } from '../callers/secret.ts';
import type { Devices, StoredDevice } from './devices.ts';

export const PAIRING_MS = 5 * 60_000;

type Candidate = Pick<StoredDevice, 'id' | 'name' | 'publicKey'> & { digits: string };
type Step = { expiresAt: number } & ({ secret: string; origin: string } | { candidate: Candidate });

/** One pairing at a time: a code is offered, one device shows it, and the person confirms that device. */
export class PairingDesk {
  readonly #devices: Devices;
  readonly #changed: () => void;
  #step: Step | undefined;
  #expiry: NodeJS.Timeout | undefined;

  constructor(devices: Devices, changed: () => void) {
    this.#devices = devices;
    this.#changed = changed;
  }

  get state(): Pairing {
    const step = this.#current;
    if (!step) return { state: 'none' };
    const { expiresAt } = step;
    // The secret goes in the address's fragment, which a browser sends to no proxy.
    if ('secret' in step) return { state: 'offered', link: `${step.origin}/#pair=${step.secret}`, expiresAt };
    return { state: 'asking', name: step.candidate.name, digits: step.candidate.digits, expiresAt };
  }

  get candidate(): Candidate | undefined {
    const step = this.#current;
    return step && 'candidate' in step ? step.candidate : undefined;
  }

  offer(origin: string): void {
    this.#move({ secret: randomBytes(24).toString('base64url'), origin, expiresAt: Date.now() + PAIRING_MS });
  }

  isOffered(secret: string): boolean {
    const step = this.#current;
    return step !== undefined && 'secret' in step && isSameSecret(secret, step.secret);
  }

  /** Uses up the code. */
  claim({ secret, name, publicKey }: PairRequest): Candidate | undefined {
    if (!this.isOffered(secret)) return undefined;
    const digits = String(randomInt(1_000_000)).padStart(6, '0');
    const candidate = { id: randomBytes(8).toString('hex'), name: this.#freeName(name), publicKey, digits };
    this.#move({ candidate, expiresAt: Date.now() + PAIRING_MS });
    return candidate;
  }

  confirm(digits: string, cardsOnly: boolean): void {
    const { candidate } = this;
    if (candidate?.digits !== digits) throw new Error('That device no longer waits. Start pairing again.');
    const { id, name, publicKey } = candidate;
    this.#devices.add({ id, name, publicKey, cardsOnly, pairedAt: Date.now(), subscription: null });
    this.cancel();
  }

  cancel(): void {
    this.#move(undefined);
  }

  /** By the clock as well as the timer, which stands still while the computer sleeps. */
  get #current(): Step | undefined {
    return this.#step && Date.now() < this.#step.expiresAt ? this.#step : undefined;
  }

  #move(step: Step | undefined): void {
    clearTimeout(this.#expiry);
    this.#step = step;
    if (step) this.#expiry = setTimeout(() => this.cancel(), PAIRING_MS).unref();
    this.#changed();
  }

  /** The log names a device, so no two may share a name. */
  #freeName(wanted: string): string {
    const taken = new Set(this.#devices.all.map(({ name }) => name));
    let name = wanted;
    for (let count = 2; taken.has(name); count++) name = `${wanted} ${count}`;
    return name;
  }
}
