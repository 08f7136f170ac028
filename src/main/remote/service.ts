import { messageOf } from '../../shared/failure.ts';
import { DEFAULT_REMOTE_PORT, type DeviceView, type RemoteStatus } from '../../shared/remote.ts';
import { logger } from '../storage/logger.ts';
import { knownProjects } from './device-limits.ts';
import { Devices } from './devices.ts';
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
  #open: { origin: string; port: number; close(): Promise<void> } | undefined;
  #problem: string | null = null;
  #settled: Promise<void> = Promise.resolve();
  #isClosed = false;

  constructor(parts: RemoteParts) {
    const changed = (): void => parts.topics.bump('remote');
    this.#parts = parts;
    this.devices = new Devices(parts.dataFolder, changed);
    this.pairing = new PairingDesk(this.devices, changed);
    this.waker = new Waker(this.devices, parts);
  }

  /** Also tries again for a port that was taken. */
  followSettings(): Promise<void> {
    this.#settled = this.#settled.then(() => this.#apply());
    return this.#settled;
  }

  async status(): Promise<RemoteStatus> {
    await this.followSettings();
    return { url: this.#open?.origin ?? null, problem: this.#problem, devices: this.devices.listed };
  }

  async requireOrigin(): Promise<string> {
    const { url, problem } = await this.status();
    if (!url) throw new Error(problem ?? 'Remote access is off. Turn it on in Settings, under Phone, or set "remote".');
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
    const tailscale = await Tailscale.find(machines.local);
    if (!tailscale) throw new Error('Tailscale is not installed, or its "tailscale" command is not on your PATH.');
    const before = settings.requireValid().remote;
    const port = before?.port ?? DEFAULT_REMOTE_PORT;
    const remote = { ...before, port, url: await tailscale.urlFor(port) };
    settings.update({ remote });
    try {
      // First, or Tailscale might forward to another program's port.
      await this.requireOrigin();
      await tailscale.serve(remote);
    } catch (error) {
      settings.update({ remote: before });
      await this.followSettings();
      throw error;
    }
  }

  async turnOff(): Promise<void> {
    const { settings, machines } = this.#parts;
    const { remote } = settings.requireValid();
    settings.update({ remote: undefined });
    await this.followSettings();
    if (!remote || !new URL(remote.url).hostname.endsWith('.ts.net')) return;
    await (await Tailscale.find(machines.local))?.stopServing(remote).catch((error: unknown) => {
      throw new Error(`Remote access is off, but Tailscale may still forward to the port. ${messageOf(error)}`);
    });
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
      if (this.#open && (this.#open.origin !== url?.origin || this.#open.port !== wanted?.port)) {
        await this.#open.close();
        this.#open = undefined;
        this.pairing.cancel();
      }
      this.waker.follow(wanted);
      if (wanted && url && !this.#open) {
        const close = await listenOnLoopback(wanted.port, remoteRoutes(url, this.devices, this.pairing, this.#parts));
        this.#open = { origin: url.origin, port: wanted.port, close };
      }
      this.#problem = null;
    } catch (error) {
      // A notification would lead to whatever has the port.
      this.waker.follow(undefined);
      this.#problem = messageOf(error);
      if (this.#problem !== problemBefore) logger.warn(this.#problem);
    }
    if (this.#open !== openBefore || this.#problem !== problemBefore) this.#parts.topics.bump('remote');
  }
}
