/** What is at a path. A link is not followed. */
export interface RawEntry {
  kind: 'file' | 'folder' | 'link' | 'other';
  /** The nine bits of its permissions. */
  permissions: number;
  /** Changes with its content or mode, and not when it is moved. */
  stamp: string;
}

/** A machine's files under names of any bytes, as Git has them, for changes that are made whole or not at all. */
export interface RawDisk {
  entryAt(path: Buffer): Promise<RawEntry | null>;
  /** The names in a folder, each byte as one character. */
  list(folder: Buffer): Promise<string[]>;
  /** Leaves a folder that holds anything. Never rejects. */
  removeIfEmpty(folder: Buffer): Promise<void>;
  beginEdit(root: string): Promise<DiskEdit>;
}

/** Steps that can be taken back until `commit`. A target that loses its connection takes them back by itself. */
export interface DiskEdit {
  /** A folder on the same disk as the root, for files that are on their way in or out. It goes with the edit. */
  aside: string;
  /** For a path in `aside`. The user's mask narrows `permissions`, unless they are `exact`. */
  writeFile(path: string, content: Buffer, permissions: number, exact: boolean): Promise<void>;
  /** For a path in `aside`. */
  writeLink(path: string, target: Buffer): Promise<void>;
  /** Nothing may be at `to`. */
  move(from: Buffer, to: Buffer): Promise<void>;
  makeFolder(path: Buffer): Promise<void>;
  /** It must be empty. */
  removeFolder(path: Buffer): Promise<void>;
  /** Stops at a step that cannot be taken back, and then leaves `aside`. */
  rollBack(): Promise<void>;
  commit(): Promise<void>;
}

const KINDS: Record<number, RawEntry['kind']> = { 8: 'file', 4: 'folder', 10: 'link' };

/** `mode` is as `stat` gives it. */
export function rawEntry(mode: number, stamp: string): RawEntry {
  return { kind: KINDS[mode >> 12] ?? 'other', permissions: mode & 0o777, stamp };
}
