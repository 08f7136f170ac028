import { messageOf } from '../../shared/failure.ts';
import { DEFAULT_REMOTE_PORT, type DeviceView, type RemoteStatus } from '../../shared/remote.ts';
import { logger } from '../storage/logger.ts';
import { knownProjects } from './device-limits.ts';
import { Devices } from './devices.ts';
import { Forwarding } from './forwarding.ts';
import { PairingDesk } from './pairing.ts';
import type { RemoteParts } from './parts.ts';
import { Waker } from './push.ts';
import { remoteRoutes } from './routes.ts';
import { listenOnLoopback } from './server.ts';
import { Tailscale } from './tailscale.ts';

/** Keeps the port as the `remote` setting says. */
export class RemoteService {
  readonly devices: Devices;
  readonly pairing: PairingDesk;
  readonly waker: Waker;
  readonly #parts: RemoteParts;
  readonly #changed = (): void => this.#parts.topics.bump('remote');
  #open: { origin: string; port: number; close(): Promise<void> } | undefined;
  #forwarding: Forwarding | undefined;
  #problem: string | null = null;
  #settled: Promise<void> = Promise.resolve();
  #isClosed = false;

  constructor(parts: RemoteParts) {
    this.#parts = parts;
    this.devices = new Devices(parts.dataFolder, this.#changed);
    this.pairing = new PairingDesk(this.devices, this.#changed);
    this.waker = new Waker(this.devices, parts);
  }

  /** Also tries again for a port that was taken. */
  followSettings(): Promise<void> {
    this.#settled = this.#settled.then(() => this.#apply());
    return this.#settled;
  }

  async status(): Promise<RemoteStatus> {
    await this.followSettings();
    const problem = this.#problem ?? this.#forwarding?.problem ?? null;
    return { url: this.#open?.origin ?? null, problem, devices: this.devices.listed };
  }

  async requireOrigin(): Promise<string> {
    await this.followSettings();
    await this.#forwarding?.tried;
    const { url, problem } = await this.status();
    if (problem) throw new Error(problem);
    if (!url) throw new Error('Remote access is off. Turn it on in Settings, under Phone, or set "remote".');
    return url;
  }

  async viewFor(id: string): Promise<DeviceView> {
    const { name, cardsOnly, subscription } = this.devices.require(id);
    const projects = cardsOnly ? [] : await knownProjects(this.#parts);
    return {
      name,
      cardsOnly,
      projects,
      pushKey: this.waker.keys.publicKey,
      pushEndpoint: subscription?.endpoint ?? null,
    };
  }

  async hasTailscale(): Promise<boolean> {
    return (await Tailscale.find(this.#parts.machines.local)) !== undefined;
  }

  async useTailscale(): Promise<void> {
    const { settings, machines } = this.#parts;
    const tailscale = await Tailscale.require(machines.local);
    const before = settings.requireValid().remote;
    const port = before?.port ?? DEFAULT_REMOTE_PORT;
    settings.update({ remote: { ...before, port, url: await tailscale.urlFor(port), tailscale: true } });
    try {
      await this.requireOrigin();
    } catch (error) {
      settings.update({ remote: before });
      await this.followSettings();
      throw error;
    }
  }

  turnOff(): Promise<void> {
    this.#parts.settings.update({ remote: undefined });
    return this.followSettings();
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.followSettings();
  }

  async #apply(): Promise<void> {
    const [openBefore, problemBefore] = [this.#open, this.#problem];
    try {
      const wanted = this.#isClosed ? undefined : this.#parts.settings.values.remote;
      const url = wanted && new URL(wanted.url);
      const hasMoved = this.#open?.origin !== url?.origin || this.#open?.port !== wanted?.port;
      // Tailscale forwards only while the port is Belay's.
      if (hasMoved || !wanted?.tailscale) {
        await this.#forwarding?.stop();
        this.#forwarding = undefined;
      }
      if (this.#open && hasMoved) {
        await this.#open.close();
        this.#open = undefined;
        this.pairing.cancel();
      }
      this.waker.follow(wanted);
      if (wanted && url && !this.#open) {
        const close = await listenOnLoopback(wanted.port, remoteRoutes(url, this.devices, this.pairing, this.#parts));
        this.#open = { origin: url.origin, port: wanted.port, close };
      }
      if (wanted?.tailscale) this.#forwarding ??= new Forwarding(this.#parts.machines.local, wanted, this.#changed);
      this.#problem = null;
    } catch (error) {
      // A notification would lead to whatever has the port.
      this.waker.follow(undefined);
      this.#problem = messageOf(error);
      if (this.#problem !== problemBefore) logger.warn(this.#problem);
    }
    if (this.#open !== openBefore || this.#problem !== problemBefore) this.#changed();
  }
}
