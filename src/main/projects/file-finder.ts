import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import fuzzysort, { type Snapshot } from 'fuzzysort';
import { type Machine, realFolderOn } from '../machines/machine.ts';
import { Git } from './git/git.ts';
import { withGit } from './git/session.ts';

/** An older list still answers, while a new one is made for the next key press. */
const FRESH_MS = 5000;
/** A large project's list takes tens of megabytes. */
const KEPT_MS = 120_000;
const MAX_WALKED = 100_000;

interface Listing {
  paths: string[];
  searchable: Snapshot;
}

interface Entry {
  listing: Promise<Listing>;
  askedAt: number;
  expiry: NodeJS.Timeout;
}

/** Completes paths in a project: what Git tracks or would, or outside a repository what a bounded walk finds. */
export class FileFinder {
  readonly #entries = new Map<string, Entry>();

  async find(machine: Machine, cwd: string, query: string, limit: number): Promise<string[]> {
    const { paths, searchable } = await this.#listingOf(machine, cwd);
    if (query.trim() === '') return paths.filter((path) => !/\/./.test(path)).slice(0, limit);
    return fuzzysort.go(query.replaceAll('\\', '/'), searchable, { limit, threshold: 0 }).map(({ target }) => target);
  }

  #listingOf(machine: Machine, cwd: string): Promise<Listing> {
    const key = `${machine.target ?? ''}:${cwd}`;
    const known = this.#entries.get(key);
    if (known) {
      known.expiry.refresh();
      if (Date.now() - known.askedAt > FRESH_MS) void this.#renew(known, machine, cwd);
      return known.listing;
    }
    const forget = (): void => void this.#entries.delete(key);
    const entry = { listing: list(machine, cwd), askedAt: Date.now(), expiry: setTimeout(forget, KEPT_MS).unref() };
    entry.listing.catch(forget);
    this.#entries.set(key, entry);
    return entry.listing;
  }

  async #renew(entry: Entry, machine: Machine, cwd: string): Promise<void> {
    entry.askedAt = Number.POSITIVE_INFINITY;
    const old = await entry.listing.catch(() => undefined);
    const listing = await list(machine, cwd, old).catch(() => old);
    if (listing) entry.listing = Promise.resolve(listing);
    entry.askedAt = Date.now();
  }
}

async function list(machine: Machine, given: string, old?: Listing): Promise<Listing> {
  const cwd = await realFolderOn(machine, given, 'The folder');
  const files = (await knownToGit(machine, cwd)) ?? (await walk(machine, cwd));
  const unique = new Set<string>();
  for (const file of files) {
    unique.add(file);
    for (let end = file.lastIndexOf('/'); end > 0; end = file.lastIndexOf('/', end - 1)) {
      const folder = file.slice(0, end + 1);
      if (unique.has(folder) && folder !== file) break;
      unique.add(folder);
    }
  }
  if (old?.paths.length === unique.size && old.paths.every((path) => unique.has(path))) return old;
  const paths = [...unique].sort();
  return { paths, searchable: fuzzysort.snapshot(paths) };
}

function knownToGit(machine: Machine, cwd: string): Promise<string[] | null> {
  return withGit(machine, async (session) => {
    const git = new Git(session, { cwd });
    const [all, deleted] = await Promise.all([
      git.fields(['ls-files', '-z', '--cached', '--others', '--exclude-standard']),
      git.fields(['ls-files', '-z', '--deleted']),
    ]);
    const gone = new Set(deleted);
    return all.filter((path) => !gone.has(path));
  }).catch(() => null);
}

/** Shallow files first. On a target, where each look is a round trip, only the top two levels. */
async function walk({ target, files }: Machine, cwd: string): Promise<string[]> {
  if (target) {
    const found = await Promise.all([files.glob(cwd, '*'), files.glob(cwd, '*/*')]);
    return found.flat().map((path) => path.slice(cwd.length).replace(/^\//, ''));
  }
  const found: string[] = [];
  const folders = [''];
  for (const folder of folders) {
    if (found.length + folders.length > MAX_WALKED) break;
    for (const entry of await readdir(join(cwd, folder), { withFileTypes: true }).catch(() => [])) {
      if (!entry.isDirectory()) found.push(folder + entry.name);
      else if (!/^(?:\.|node_modules$)/.test(entry.name)) folders.push(`${folder}${entry.name}/`);
    }
  }
  return found;
}
