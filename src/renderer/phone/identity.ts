import { createStore, del, get, set } from 'idb-keyval';
import { KEY_ALGORITHM, type PairRequest, SIGNATURE_HEADER, SIGNING, toBase64 } from '../../shared/remote.ts';

const DISK = createStore('device', 'device');

export interface Identity {
  id: string;
  /** The browser signs with it, and gives it to no script. */
  key: CryptoKey;
  /** What the person compares at the computer. */
  digits: string;
}

export const loadIdentity = (): Promise<Identity | undefined> => get('identity', DISK);

/** Drafts go too: they hold commands and messages. */
export async function forgetIdentity(): Promise<void> {
  await del('identity', DISK);
  indexedDB.deleteDatabase('drafts');
  const registration = await navigator.serviceWorker?.getRegistration();
  await (await registration?.pushManager?.getSubscription())?.unsubscribe();
}

export async function postSigned(
  path: string,
  value: object,
  key: CryptoKey,
  init: RequestInit = {},
): Promise<Response> {
  const body = JSON.stringify(value);
  const signature = toBase64(await crypto.subtle.sign(SIGNING, key, new TextEncoder().encode(body)));
  const headers = { ...init.headers, 'Content-Type': 'application/json', [SIGNATURE_HEADER]: signature };
  // Under the page's own policy Safari would send `Origin: null`.
  return fetch(path, { ...init, method: 'POST', body, headers, referrerPolicy: 'same-origin' });
}

export async function askToPair(secret: string, name: string): Promise<Identity> {
  const keys = await crypto.subtle.generateKey(KEY_ALGORITHM, false, ['sign', 'verify']);
  const publicKey = toBase64(await crypto.subtle.exportKey('spki', keys.publicKey));
  const request: PairRequest = { secret, name, publicKey };
  const response = await postSigned('/api/pair', request, keys.privateKey).catch(() => undefined);
  const reply: { id: string; digits: string; error?: string } | undefined = await response
    ?.json()
    .catch(() => undefined);
  if (!reply || reply.error) throw new Error(reply?.error ?? 'Your computer cannot be reached.');
  const identity = { id: reply.id, digits: reply.digits, key: keys.privateKey };
  await set('identity', identity, DISK);
  // Otherwise the browser may drop the key when the phone is short of space.
  void navigator.storage?.persist?.();
  return identity;
}
