import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isLeaseName, membersOf, type Target, targetNamed } from '../../shared/target.ts';
import type { Redactor } from '../storage/masking/redact.ts';
import type { SettingsFile } from '../storage/settings/settings-file.ts';
import { Leases, outOfReach } from './leases/leases.ts';
import { type LocalParts, localMachine } from './local-machine.ts';
import type { Machine } from './machine.ts';
import { Link } from './targets/link.ts';
import { remoteMachine } from './targets/remote-machine.ts';
import { connectFailure, findRoute } from './targets/route.ts';
import { scratchName, sh } from './targets/scripts.ts';

export interface MachinesParts extends LocalParts {
  settings: SettingsFile;
  redactor: Redactor;
}

interface Connection {
  /** The settings that it was made with. */
  made: string;
  ready: Promise<{ link: Link; machine: Machine }>;
}

/** This computer, the targets in Settings and Paperclip's sandboxes. A target is connected to on demand, once for all its users. */
export class Machines {
  readonly local: Machine;
  readonly leases: Leases;
  /** Where agents have worked on this computer. */
  projectFolders: () => string[] = () => [];
  readonly #parts: MachinesParts;
  readonly #connections = new Map<string, Connection>();
  readonly #links = new Set<Link>();
  readonly #listeners: ((machine: Machine) => void)[] = [];
  #closed = false;

  constructor(parts: MachinesParts) {
    this.#parts = parts;
    this.leases = new Leases(parts.redactor);
    this.local = localMachine(parts, () => this.projectFolders());
  }

  /** Throws, with the names that there are, for an unknown one. */
  membersOf(name: string): string[] {
    const { targets } = this.#parts.settings.values;
    const members = membersOf(targets, name);
    if (members.length > 0) return members;
    if (isLeaseName(name)) throw outOfReach(name);
    const names = Object.keys(targets);
    const remedy = names.length > 0 ? `Use one of: ${names.join(', ')}.` : 'Add it under "targets" in Settings.';
    throw new Error(`There is no target "${name}". ${remedy}`);
  }

  /** A run that still waits for a target which has left Settings gets a slot, in which to fail. */
  slotsOf(name: string): number {
    return targetNamed(this.#parts.settings.values.targets, name)?.maxRuns ?? 1;
  }

  /** Throws, with the remedy, if the target cannot be reached. Use the result at once: an idle connection is closed. */
  async get(name: string | undefined): Promise<Machine> {
    if (name === undefined) return this.local;
    if (isLeaseName(name)) return this.leases.machine(name);
    const target = targetNamed(this.#parts.settings.values.targets, name);
    if (!target) throw new Error(`"${name}" is a pool. Name one of its targets: ${this.membersOf(name).join(', ')}.`);
    const { maxRuns, trustedFolders, providerPaths, projects, ...way } = target;
    const made = JSON.stringify(way);
    const known = this.#connections.get(name);
    if (known?.made !== made) return this.#reconnect(name, target, made);
    const { link, machine } = await known.ready;
    link.keepOpen();
    if (link.isOpen) return machine;
    return this.#connections.get(name) === known ? this.#reconnect(name, target, made, link) : this.get(name);
  }

  /** For a look ahead of a run. A pool's first target stands for all of them. */
  async getAny(name: string | undefined): Promise<Machine> {
    return this.get(name && this.membersOf(name)[0]);
  }

  /** For the upkeep of what Belay keeps on a target, which is never a reason to connect. */
  onConnect(listener: (machine: Machine) => void): void {
    this.#listeners.push(listener);
  }

  /** Has the next user connect afresh, and so read the login's variables again. Those at work keep their connection. */
  async refresh(name: string): Promise<void> {
    const known = this.#connections.get(name);
    const { link } = (await known?.ready.catch(() => undefined)) ?? {};
    if (link?.isOpen && this.#connections.get(name) === known) this.#connections.delete(name);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([this.leases, ...this.#links].map((each) => each.close()));
  }

  #ownerId(): string {
    const path = join(this.#parts.dataFolder, 'id-on-targets');
    const known = existsSync(path) && /^[0-9a-f]{8}/.exec(readFileSync(path, 'utf8'))?.[0];
    if (known) return known;
    const id = randomBytes(4).toString('hex');
    writeFileSync(path, id, { flush: true });
    return id;
  }

  async #reconnect(name: string, target: Target, made: string, previous?: Link): Promise<Machine> {
    const connection = { made, ready: this.#connect(name, target, previous) };
    this.#connections.set(name, connection);
    try {
      return (await connection.ready).machine;
    } catch (error) {
      if (this.#connections.get(name) === connection) this.#connections.delete(name);
      throw error;
    }
  }

  async #connect(name: string, target: Target, previous: Link | undefined): Connection['ready'] {
    const { env, scratchFolder, supervisor, redactor } = this.#parts;
    const id = randomBytes(8).toString('hex');
    const route = await findRoute(name, target, { env, scratchFolder, linkId: id });
    if (this.#closed) throw new Error('Belay is quitting. Start it again and retry.');
    const scope = supervisor.openScope();
    const link = new Link({ id, target: name, route, scope, refused: (said) => connectFailure(name, target, said) });
    this.#links.add(link);
    void link.ended.then(() => this.#links.delete(link));
    try {
      // Ends what the lost connection left on the target, where its agent may still be running and hold the
      // conversation.
      if (previous) await link.ask(sh`drop "$HOME"/${scratchName(previous.id)}; end_tree ${previous.id}.`);
      const machine = await remoteMachine({
        link,
        carriers: supervisor,
        overSsh: 'ssh' in target,
        ownerId: this.#ownerId(),
      });
      void link.ended.then(redactor.alsoMask(machine.env));
      for (const listener of this.#listeners) listener(machine);
      return { link, machine };
    } catch (error) {
      await link.close();
      throw error;
    }
  }
}
