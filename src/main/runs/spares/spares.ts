import { stat } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import type { MachineScope } from '../../machines/machine.ts';
import { type InstalledCli, launchOf } from '../../providers/installed-cli.ts';
import type { Provider, SessionContext, SparePlace } from '../../providers/provider.ts';
import { logFailure } from '../../storage/logger.ts';
import { dependsOnFolder } from './shims.ts';
import { Spare } from './spare.ts';

/** So that it does not slow the run that has just begun. */
const START_DELAY_MS = 1000;
const LIFETIME_MS = 10 * 60_000;

/** A start of a CLI, as a run is about to make it. */
export interface Wish extends Omit<SparePlace, 'cli'> {
  provider: Provider;
  installed: InstalledCli;
}

/** What the same run would be opened with in another scope, with nobody to hear it. */
export type Rehearsal = (scope: MachineScope) => SessionContext;

/** A spare that a run has taken. */
export interface Taken {
  scope: MachineScope;
  open?: Provider['open'];
}

interface Kept extends Pick<Taken, 'open'> {
  spare: Spare;
  fingerprint?: unknown;
  timer: NodeJS.Timeout;
  prepared?: Promise<void>;
}

/** Keeps one spare process for each provider in recent use, started like its latest run. */
export class Spares {
  readonly #kept = new Map<string, Kept>();
  readonly #ending = new Set<Promise<void>>();
  #isOn: boolean;

  constructor(isOn: boolean) {
    this.#isOn = isOn;
  }

  /** A spare that suits, which no other run will get. Never rejects. */
  async take(wish: Wish, runId: number): Promise<Taken | undefined> {
    const { id } = wish.provider;
    const kept = this.#kept.get(id);
    const fingerprint = kept?.spare.isWaiting && (await fingerprintOf(wish));
    if (!kept || !fingerprint || kept !== this.#kept.get(id)) return undefined;
    if (!isDeepStrictEqual(fingerprint, kept.fingerprint)) return void this.#drop(id);
    clearTimeout(kept.timer);
    this.#kept.delete(id);
    return { scope: kept.spare.handOver(runId), open: kept.open };
  }

  /** Call it when a run's session has opened. */
  replenish(wish: Wish, rehearse: Rehearsal): void {
    const { provider, installed } = wish;
    if (!this.#isOn || !provider.spare || this.#kept.has(provider.id)) return;
    const start = (): void => {
      kept.timer = setTimeout(() => this.#drop(provider.id, kept), LIFETIME_MS).unref();
      kept.prepared = this.#start(kept, wish, rehearse).catch((error: unknown) => {
        if (this.#kept.get(provider.id) === kept) logFailure(`No spare ${provider.label} could be started.`)(error);
        this.#drop(provider.id, kept);
      });
    };
    const kept: Kept = { spare: new Spare(installed.machine), timer: setTimeout(start, START_DELAY_MS).unref() };
    this.#kept.set(provider.id, kept);
  }

  /** For when settings or a sign-in have changed. The next run starts without one, and leaves a new one. */
  dropAll(): void {
    for (const id of [...this.#kept.keys()]) this.#drop(id);
  }

  async close(): Promise<void> {
    this.#isOn = false;
    this.dropAll();
    await Promise.all(this.#ending);
  }

  async #start(kept: Kept, wish: Wish, rehearse: Rehearsal): Promise<void> {
    const { provider, installed, cwd } = wish;
    // Read first, so that a change during the start outdates the spare.
    kept.fingerprint = await fingerprintOf(wish);
    if (!provider.spare || !kept.fingerprint || (await dependsOnFolder(installed)))
      return this.#drop(provider.id, kept);
    const { args, env, greeting, open } = await provider.spare.prepare(rehearse(kept.spare.scope));
    if (this.#kept.get(provider.id) !== kept) return;
    kept.open = open;
    const folder = provider.spare.waitsInFolder ? cwd : installed.machine.neutralFolder;
    void kept.spare
      .start(launchOf(installed, folder, args, { env }), greeting)
      .catch(logFailure(`No spare ${provider.label} could be started.`))
      .then(() => this.#drop(provider.id, kept));
  }

  #drop(id: string, kept = this.#kept.get(id)): void {
    if (!kept || kept !== this.#kept.get(id)) return;
    this.#kept.delete(id);
    clearTimeout(kept.timer);
    // What is still being prepared would write its files after they were removed.
    const ending: Promise<void> = Promise.resolve()
      .then(() => kept.prepared)
      .then(() => kept.spare.scope.kill())
      .catch(logFailure('A spare process could not be ended.'))
      .finally(() => this.#ending.delete(ending));
    this.#ending.add(ending);
  }
}

export function placeOfWish({ provider: _, installed: { env, machine }, ...place }: Wish): SparePlace {
  return { ...place, cli: { env, machine, home: machine.home } };
}

/** Changes with all that a waiting process has already taken in. `null` where there can be no spare. */
async function fingerprintOf(wish: Wish): Promise<unknown> {
  const { provider, installed, cwd } = wish;
  const { machine, executable, version, env } = installed;
  // Windows would not let the user move or delete the folder meanwhile.
  if (!provider.spare || (provider.spare.waitsInFolder && machine.platform === 'win32')) return null;
  const [own, stamp, folder] = await Promise.all([
    provider.spare.fingerprint(placeOfWish(wish)),
    machine.files.stampOf(executable.path),
    // A process stays in a folder that has been replaced by another of its name.
    provider.spare.waitsInFolder && stat(cwd).then(({ ino }) => [cwd, ino]),
  ]).catch(() => []);
  return own ? { own, env, executable, version, stamp, folder } : null;
}
