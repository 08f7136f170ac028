import { randomUUID } from 'node:crypto';
import { type HostClock, KEY_ALGORITHM, SIGNING, type SignedCall } from '../../shared/remote.ts';

/** How long a signed call stays good. */
export const FRESH_MS = 30_000;
/** For one device in that time. An app that follows a busy run makes about a third as many. */
export const MAX_FRESH_CALLS = 1000;

export async function isSignedBy(
  publicKey: string,
  signature: string | undefined,
  body: ArrayBuffer,
): Promise<boolean> {
  try {
    const key = await crypto.subtle.importKey('spki', Buffer.from(publicKey, 'base64'), KEY_ALGORITHM, false, [
      'verify',
    ]);
    return await crypto.subtle.verify(SIGNING, key, Buffer.from(signature ?? '', 'base64'), body);
  } catch {
    return false;
  }
}

/** Lets each signed call through once. A nonce is remembered for as long as its call would count as fresh. */
export class ReplayGuard {
  readonly #epoch = randomUUID();
  readonly #now: () => number;
  /** By device: when each nonce may be forgotten. */
  readonly #seen = new Map<string, Map<string, number>>();

  /** The default clock cannot be set back. */
  constructor(now: () => number = () => performance.now()) {
    this.#now = now;
  }

  get clock(): HostClock {
    return { epoch: this.#epoch, at: this.#now() };
  }

  judge(device: string, { epoch, at, nonce }: Pick<SignedCall, 'epoch' | 'at' | 'nonce'>): Verdict {
    const now = this.#now();
    if (epoch !== this.#epoch || Math.abs(now - at) > FRESH_MS) return 'out-of-date';
    const seen = this.#seen.get(device) ?? new Map<string, number>();
    this.#seen.set(device, seen);
    for (const [each, until] of seen) if (until < now) seen.delete(each);
    if (seen.has(nonce)) return 'replayed';
    if (seen.size >= MAX_FRESH_CALLS) return 'too-many';
    seen.set(nonce, at + FRESH_MS);
    return 'fresh';
  }
}

type Verdict = 'fresh' | 'out-of-date' | 'replayed' | 'too-many';
