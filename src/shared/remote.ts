import { z } from 'zod';
import type { Access } from './access.ts';
import type { Approval } from './approval.ts';
import { HIDDEN_CHARACTER } from './text.ts';

export const DEFAULT_REMOTE_PORT = 7470;

/** A browser keeps keys and takes notifications only over HTTPS, or from `localhost`. */
function isSecureOrigin(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname, origin, href } = new URL(text);
  return href === `${origin}/` && (protocol === 'https:' || (protocol === 'http:' && hostname === 'localhost'));
}

export const RemoteSettings = z.strictObject({
  /** On 127.0.0.1 only. */
  port: z.number().int().min(1).max(65_535).default(DEFAULT_REMOTE_PORT),
  /** Where the user's HTTPS front answers. */
  url: z
    .string()
    .refine(isSecureOrigin, 'Give an https:// address with no path, such as https://laptop.example.ts.net'),
  /** Belay runs `tailscale serve` as that front, for as long as it has the port. */
  tailscale: z.boolean().optional(),
  /** How long a card waits before a phone is woken for it. */
  pushAfterSec: z.number().min(0).max(86_400).default(30),
});
export type RemoteSettings = z.infer<typeof RemoteSettings>;

export const DeviceName = z
  .string()
  .trim()
  .min(1, 'Give this device a name')
  .max(40)
  .refine((name) => name.search(HIDDEN_CHARACTER) < 0 && !/[\n\t“”]/.test(name), 'Use a plain name on one line');

export interface Device {
  id: string;
  name: string;
  /** It can see, answer and stop, but neither message nor start an agent. */
  cardsOnly: boolean;
  pairedAt: number;
  /** Since the host started. */
  lastSeenAt: number | null;
  notifies: boolean;
  /** Why its last notification was not delivered. */
  pushProblem: string | null;
}

export interface RemoteStatus {
  /** Set while the port is open. */
  url: string | null;
  problem: string | null;
  devices: Device[];
}

/** `asking` is a device that has shown the code, and waits for the person's word. */
export type Pairing =
  | { state: 'none' }
  | { state: 'offered'; link: string; expiresAt: number }
  | { state: 'asking'; name: string; digits: string; expiresAt: number };

/** What a device is told of itself. */
export interface DeviceView {
  name: string;
  cardsOnly: boolean;
  /** Where it may start an agent, and the most that one gets there. */
  projects: { folder: string; level: Access; hasCheck: boolean }[];
  /** For subscribing to notifications. */
  pushKey: string;
  pushEndpoint: string | null;
}

export const PushSubscription = z.object({
  endpoint: z.url({ protocol: /^https$/ }).max(2000),
  keys: z.object({ p256dh: z.base64url().length(87), auth: z.base64url().length(22) }),
});
export type PushSubscription = z.infer<typeof PushSubscription>;

export interface PushMessage {
  title: string;
  body: string;
  approvalId: number;
  /** How many cards wait in all. */
  waiting: number;
}

export const KEY_ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256' } as const;
export const SIGNING = { name: 'ECDSA', hash: 'SHA-256' } as const;
export const DEVICE_HEADER = 'Belay-Device';
/** Over the request's whole body, in base64. */
export const SIGNATURE_HEADER = 'Belay-Signature';

export const PairRequest = z.strictObject({
  secret: z.string().max(100),
  name: DeviceName,
  /** SPKI, in base64. */
  publicKey: z.base64().max(200),
});
export type PairRequest = z.infer<typeof PairRequest>;

/** `epoch` is new each time that the port opens. `at` is by the host's own clock, since a phone's may be wrong. */
export const HostClock = z.object({ epoch: z.string().max(100), at: z.number() });
export type HostClock = z.infer<typeof HostClock>;

export const SignedCall = z.strictObject({
  ...HostClock.shape,
  nonce: z.uuid(),
  method: z.string().max(100),
  input: z.unknown().optional(),
  /** For an answer: `digestOfCard` of what the person saw. */
  shown: z.string().max(100).optional(),
});
export type SignedCall = z.infer<typeof SignedCall>;

/** The HTTP statuses on which the app acts. */
export const REFUSAL = { unpaired: 401, unconfirmed: 425, outOfDate: 409 } as const;

/** A device's wait for news ends this soon, so that it notices a connection that has silently died. */
export const DEVICE_POLL_MS = 15_000;

export function toBase64(bytes: ArrayBuffer): string {
  return btoa(String.fromCharCode(...new Uint8Array(bytes)));
}

export async function digestOfCard({ id, runId, cwd, target, request }: Approval): Promise<string> {
  const text = JSON.stringify([id, runId, cwd, target, request]);
  return toBase64(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(text)));
}
