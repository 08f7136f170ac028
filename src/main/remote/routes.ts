import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { compress } from 'hono/compress';
import { secureHeaders } from 'hono/secure-headers';
import { parseOrExplain } from '../../shared/explain-input.ts';
import { messageOf } from '../../shared/failure.ts';
import {
  DEVICE_HEADER,
  DEVICE_POLL_MS,
  PairRequest,
  REFUSAL,
  SIGNATURE_HEADER,
  SignedCall,
} from '../../shared/remote.ts';
import { deviceCaller } from '../callers/identify.ts';
import { checkDeviceCall } from './device-limits.ts';
import type { Devices, StoredDevice } from './devices.ts';
import type { PairingDesk } from './pairing.ts';
import type { RemoteParts } from './parts.ts';
import { serveShell } from './shell-files.ts';
import { isSignedBy, ReplayGuard } from './signatures.ts';

const MAX_PAIR_BYTES = 2048;
const MAX_CALL_BYTES = 256 * 1024;
const MAX_REFUSALS_PER_SECOND = 20;
const NOT_PAIRED = 'This device is not paired with Belay.';

const SELF = ["'self'"];
const NONE = ["'none'"];
const HEADERS = secureHeaders({
  // The front's name may serve other things on other ports, and that choice is its owner's.
  strictTransportSecurity: false,
  xFrameOptions: 'DENY',
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: [...SELF, "'unsafe-inline'"],
    imgSrc: [...SELF, 'data:'],
    fontSrc: [...SELF, 'data:'],
    connectSrc: SELF,
    manifestSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
  },
});

function limitedTo(maxSize: number): MiddlewareHandler {
  const error = `That is too long: a device may send ${maxSize / 1024} KB at once.`;
  return bodyLimit({ maxSize, onError: (context) => context.json({ error }, 413) });
}

function parseBody(body: ArrayBuffer): unknown {
  return JSON.parse(new TextDecoder().decode(body));
}

/**
 * Everyone comes from 127.0.0.1, an agent on this computer too, so a signature is all that tells callers apart. For
 * that reason only refusals count against strangers: a flood of them must not lock a paired device out.
 */
function strangerRefusals(): (context: Context, error: string) => Response {
  let [second, count] = [0, 0];
  return (context, error) => {
    const now = Math.floor(Date.now() / 1000);
    [second, count] = [now, now === second ? count + 1 : 1];
    if (count <= MAX_REFUSALS_PER_SECOND) return context.json({ error }, REFUSAL.unpaired);
    return context.json({ error: 'Too many requests.' }, 429, { Connection: 'close' });
  };
}

/** All that the port answers. `url` is the only address under which it does. */
export function remoteRoutes(url: URL, devices: Devices, pairing: PairingDesk, parts: RemoteParts): Hono {
  const guard = new ReplayGuard();
  const refuse = strangerRefusals();
  const signerOf = (context: Context): Pick<StoredDevice, 'id' | 'publicKey'> | undefined => {
    const id = context.req.header(DEVICE_HEADER);
    return devices.find(id) ?? (id === pairing.candidate?.id ? pairing.candidate : undefined);
  };

  async function perform(device: StoredDevice, call: SignedCall, hungUp: AbortSignal): Promise<unknown> {
    const activity = devices.activityOf(device.id);
    const waits = Number(call.method === 'host.watch');
    const over = new AbortController();
    const timer = setTimeout(() => over.abort(), DEVICE_POLL_MS);
    const signal = AbortSignal.any([hungUp, activity.revoked.signal, over.signal]);
    activity.lastSeenAt = Date.now();
    activity.watching += waits;
    try {
      await checkDeviceCall(call, parts);
      // It may have been revoked or limited during that check.
      const asDevice = parts.callAs(deviceCaller(devices.require(device.id), signal));
      return await (asDevice as (method: string, input: unknown) => Promise<unknown>)(call.method, call.input);
    } finally {
      activity.watching -= waits;
      clearTimeout(timer);
    }
  }

  const app = new Hono();
  app.onError((error, context) => context.json({ error: parts.redactor.text(messageOf(error)) }, 400));
  app.use(HEADERS, async (context, next) => {
    // Otherwise a web page could point a name of its own at 127.0.0.1.
    const host = context.req.header('Host')?.toLowerCase();
    if (host === url.host || (!url.port && host === `${url.host}:443`)) return next();
    return context.text('Belay does not answer to this name. A proxy must pass on the Host header unchanged.', 421);
  });
  app.use('/api/*', compress(), async (context, next) => {
    context.header('Cache-Control', 'no-store');
    return context.req.header('Origin') === url.origin ? next() : context.json({ error: 'Wrong origin.' }, 403);
  });

  app.post('/api/pair', limitedTo(MAX_PAIR_BYTES), async (context) => {
    const body = await context.req.arrayBuffer();
    const request = parseOrExplain(PairRequest, parseBody(body));
    const holdsKey =
      pairing.isOffered(request.secret) &&
      (await isSignedBy(request.publicKey, context.req.header(SIGNATURE_HEADER), body));
    const candidate = holdsKey && pairing.claim(request);
    if (!candidate) return refuse(context, 'That code has expired or been used. Make a new one at the computer.');
    return context.json({ id: candidate.id, digits: candidate.digits });
  });

  app.post(
    '/api/call',
    async (context, next) => (signerOf(context) ? next() : refuse(context, NOT_PAIRED)),
    limitedTo(MAX_CALL_BYTES),
    async (context) => {
      const body = await context.req.arrayBuffer();
      const signer = signerOf(context);
      const isSigned = signer && (await isSignedBy(signer.publicKey, context.req.header(SIGNATURE_HEADER), body));
      // It may have been revoked while the signature was checked.
      if (!isSigned || !signerOf(context)) return refuse(context, NOT_PAIRED);
      const device = devices.find(signer.id);
      if (!device) return context.json({ error: 'Confirm this device at the computer.' }, REFUSAL.unconfirmed);

      const call = parseOrExplain(SignedCall, parseBody(body));
      const verdict = guard.judge(device.id, call);
      if (verdict === 'out-of-date') {
        return context.json({ error: 'That took too long to arrive.', clock: guard.clock }, REFUSAL.outOfDate);
      }
      if (verdict === 'replayed') return context.json({ error: 'That was already received.' }, 403);
      if (verdict === 'too-many') return context.json({ error: 'Too many requests. Wait a moment.' }, 429);

      const { share } = devices.activityOf(device.id);
      const value = await share.counted(() => perform(device, call, context.req.raw.signal));
      return devices.find(device.id) ? context.json({ value }) : context.json({ error: NOT_PAIRED }, REFUSAL.unpaired);
    },
  );

  app.get('*', serveShell);
  return app;
}
