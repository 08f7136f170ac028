import { create } from 'zustand';
import { type Call, parseInput } from '../../shared/api/index.ts';
import {
  DEVICE_HEADER,
  DEVICE_POLL_MS,
  digestOfCard,
  type HostClock,
  REFUSAL,
  type SignedCall,
} from '../../shared/remote.ts';
import { useApprovals } from '../stores/approvals.ts';
import { type Identity, postSigned } from './identity.ts';

const PATIENCE_MS = 60_000;
const UNREACHABLE = 'Your computer cannot be reached.';
/** For these, a reply that was lost must not read as "not done". */
const ACTS = ['approvals.decide', 'runs.send', 'runs.start', 'runs.stop'];

/** What the host last said of this device. */
export const useStanding = create<'unknown' | 'unconfirmed' | 'paired' | 'unpaired'>(() => 'unknown');

interface Reply {
  value?: unknown;
  error?: string;
  clock?: HostClock;
}

let clock = { epoch: '', offset: 0 };
let waits = new AbortController();

/** A phone freezes a page that is out of sight. Failing its waits marks all that it shows as out of date. */
function dropWaits(): void {
  waits.abort();
  waits = new AbortController();
}

async function untilVisible(): Promise<void> {
  while (document.hidden)
    await new Promise((resolve) => document.addEventListener('visibilitychange', resolve, { once: true }));
}

async function exchange({ id, key }: Identity, call: Pick<SignedCall, 'method' | 'input' | 'shown'>): Promise<Reply> {
  const signal =
    call.method === 'host.watch'
      ? AbortSignal.any([waits.signal, AbortSignal.timeout(DEVICE_POLL_MS + 5000)])
      : AbortSignal.timeout(PATIENCE_MS);
  const signed: SignedCall = { ...call, epoch: clock.epoch, at: Date.now() + clock.offset, nonce: crypto.randomUUID() };
  try {
    const response = await postSigned('/api/call', signed, key, { signal, headers: { [DEVICE_HEADER]: id } });
    // What a proxy says in the host's place is no JSON.
    const reply: Reply = await response.json();
    if (!response.ok && reply.error === undefined) throw new Error(response.statusText);
    if (response.status === REFUSAL.unpaired) useStanding.setState('unpaired', true);
    else if (response.status === REFUSAL.unconfirmed) useStanding.setState('unconfirmed', true);
    else if (response.ok) useStanding.setState('paired', true);
    if (reply.clock) clock = { epoch: reply.clock.epoch, offset: reply.clock.at - Date.now() };
    return reply;
  } catch {
    dropWaits();
    throw new Error(
      ACTS.includes(call.method) ? `${UNREACHABLE} That may not have arrived: look before you try again.` : UNREACHABLE,
    );
  }
}

/** From the very object that the card was drawn from. */
async function shownFor(input: unknown): Promise<string | undefined> {
  const { id } = parseInput('approvals.decide', input);
  const approval = useApprovals.getState().pending.find((each) => each.id === id);
  return approval && digestOfCard(approval);
}

/** Calls the host as this device. What the desktop shell does for the window, the browser does here. */
export function linkAs(identity: Identity): Call {
  document.addEventListener('visibilitychange', () => document.hidden && dropWaits());
  addEventListener('offline', dropWaits);

  async function call(method: string, input: unknown): Promise<unknown> {
    if (method === 'desktop.copy') return navigator.clipboard.writeText(parseInput(method, input).text);
    if (method === 'desktop.openLink') return void open(parseInput(method, input).url, '_blank', 'noreferrer');
    if (method === 'host.watch' && document.hidden) {
      // It was between two waits as the page went out of sight, and must fail as they did.
      if (!Object.values(parseInput(method, input)).includes(-1)) throw new Error(UNREACHABLE);
      await untilVisible();
    }
    const request = { method, input, shown: method === 'approvals.decide' ? await shownFor(input) : undefined };
    let reply = await exchange(identity, request);
    // The host did nothing but tell its time.
    if (reply.clock) reply = await exchange(identity, request);
    if (reply.error !== undefined) throw new Error(reply.error);
    return reply.value;
  }
  return call as Call;
}
