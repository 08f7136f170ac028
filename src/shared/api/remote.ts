import { z } from 'zod';
import { type DeviceView, type Pairing, PushSubscription, type RemoteStatus } from '../remote.ts';
import { returns } from './method.ts';

export const remoteApi = {
  'remote.status': returns<RemoteStatus>()(z.void()),
  /** Ends the device's open calls too. */
  'remote.revoke': returns<void>()(z.strictObject({ id: z.string() })),
  'remote.limit': returns<void>()(z.strictObject({ id: z.string(), cardsOnly: z.boolean() })),
  /** Whether Tailscale's command is installed. Starts nothing. */
  'remote.hasTailscale': returns<boolean>()(z.void()),
  /** Sets `remote` to this computer's name in its tailnet, and has `tailscale serve` forward to the port. */
  'remote.useTailscale': returns<void>()(z.void()),
  /** Removes `remote`, and so ends Tailscale's forwarding. Devices stay paired. */
  'remote.turnOff': returns<void>()(z.void()),
  /** The desktop app says this again and again while the person uses the computer. */
  'remote.atDesk': returns<void>()(z.void()),

  /** Replaces any pairing that is under way. */
  'pairing.offer': returns<Pairing>()(z.void()),
  'pairing.get': returns<Pairing>()(z.void()),
  /** `digits` are those that the person compared, so that no other device is let in. */
  'pairing.confirm': returns<void>()(z.strictObject({ digits: z.string(), cardsOnly: z.boolean() })),
  'pairing.cancel': returns<void>()(z.void()),

  'device.get': returns<DeviceView>()(z.void()),
  /** `null` turns its notifications off. */
  'device.subscribe': returns<void>()(z.strictObject({ subscription: PushSubscription.nullable() })),
  'device.unpair': returns<void>()(z.void()),
};
