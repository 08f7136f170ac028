import { setMaxListeners } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { messageOf } from '../../shared/failure.ts';
import { type Device, PushSubscription } from '../../shared/remote.ts';
import { CallShare } from '../callers/call-share.ts';
import { explainStorageError } from '../storage/database.ts';
import { parseJsonFile } from '../storage/settings/settings-file.ts';

const StoredDevice = z.object({
  id: z.string(),
  name: z.string(),
  publicKey: z.string(),
  cardsOnly: z.boolean(),
  pairedAt: z.number(),
  subscription: PushSubscription.nullable(),
});
export type StoredDevice = z.infer<typeof StoredDevice>;

const PushKeys = z.object({ publicKey: z.string(), privateKey: z.string() });
export type PushKeys = z.infer<typeof PushKeys>;

const Stored = z.object({ devices: z.array(StoredDevice).default([]), pushKeys: PushKeys.optional() });
type Stored = z.infer<typeof Stored>;

/** What the host knows of a device in memory only. */
export interface Activity extends Pick<Device, 'lastSeenAt' | 'pushProblem'> {
  revoked: AbortController;
  share: CallShare;
  /** Its open waits for news. The app has one only while it is on the screen. */
  watching: number;
}

/** `devices.json`. It holds only the public half of a device's key, so reading it lets nobody answer. */
export class Devices {
  readonly #path: string;
  readonly #changed: () => void;
  readonly #activity = new Map<string, Activity>();
  #stored: Stored;

  constructor(dataFolder: string, changed: () => void) {
    this.#path = join(dataFolder, 'devices.json');
    this.#changed = changed;
    try {
      const text = existsSync(this.#path) ? new TextDecoder().decode(readFileSync(this.#path)) : '';
      this.#stored = parseJsonFile(text, Stored);
    } catch (error) {
      throw new Error(`${this.#path} cannot be used: ${messageOf(error)}. Mend it, or delete it and pair again.`);
    }
  }

  get all(): readonly StoredDevice[] {
    return this.#stored.devices;
  }

  get listed(): Device[] {
    return this.all.map(({ id, name, cardsOnly, pairedAt, subscription }) => {
      const { lastSeenAt, pushProblem } = this.activityOf(id);
      return { id, name, cardsOnly, pairedAt, lastSeenAt, pushProblem, notifies: subscription !== null };
    });
  }

  find(id: string | undefined): StoredDevice | undefined {
    return this.all.find((device) => device.id === id);
  }

  require(id: string): StoredDevice {
    const device = this.find(id);
    if (!device) throw new Error(`No device ${id} is paired. "belay devices" lists those that are.`);
    return device;
  }

  activityOf(id: string): Activity {
    let activity = this.#activity.get(id);
    if (!activity) {
      const revoked = new AbortController();
      setMaxListeners(0, revoked.signal);
      activity = { revoked, share: new CallShare(), watching: 0, lastSeenAt: null, pushProblem: null };
      this.#activity.set(id, activity);
    }
    return activity;
  }

  add(device: StoredDevice): void {
    this.#save({ devices: [...this.all, device] });
  }

  change(id: string, change: Partial<Pick<StoredDevice, 'cardsOnly' | 'subscription'>>): void {
    const changed = { ...this.require(id), ...change };
    this.#save({ devices: this.all.map((device) => (device.id === id ? changed : device)) });
  }

  /** The device is out even if the disk is full, though it would then be back after a restart, as the error says. */
  revoke(id: string): void {
    this.require(id);
    this.#stored.devices = this.all.filter((device) => device.id !== id);
    this.activityOf(id).revoked.abort();
    this.#activity.delete(id);
    try {
      this.#save({});
    } catch (error) {
      throw new Error(`The device is revoked only until Belay restarts. ${messageOf(error)}`);
    }
  }

  /** Made once: every subscription is bound to them. */
  pushKeys(make: () => PushKeys): PushKeys {
    const pushKeys = this.#stored.pushKeys ?? make();
    if (!this.#stored.pushKeys) this.#save({ pushKeys });
    return pushKeys;
  }

  #save(change: Partial<Stored>): void {
    const stored = { ...this.#stored, ...change };
    try {
      writeFileAtomic.sync(this.#path, `${JSON.stringify(stored, null, 2)}\n`, { mode: 0o600 });
      this.#stored = stored;
    } catch (error) {
      throw new Error(explainStorageError(error, this.#path));
    } finally {
      this.#changed();
    }
  }
}
