import { posix } from 'node:path';
import type { Failure } from '../../shared/failure.ts';
import { realFolder } from './paths/folders.ts';
import { underHome } from './paths/home.ts';
import type { Environment } from './process/environment.ts';
import type { Executable } from './process/lookup.ts';
import type { ExecResult, Launch, ProcessScope } from './process/scope.ts';
import type { RawDisk } from './raw-disk.ts';

/** Where an agent works: this computer or a target. Adapters know it through this alone. */
export interface Machine {
  /** Absent for this computer. */
  target?: string;
  platform: NodeJS.Platform;
  /** The user's variables there, as a login has them. */
  env: Environment;
  home: string;
  /** Holds what governs runs, so no agent may write there unasked. */
  privateFolder: string;
  /** Holds worktrees, checkpoints and archives. On a target it outlasts the connection, which `privateFolder` does not. */
  keptFolder: string;
  /** Belongs to no project, so that a CLI started there loads none. */
  neutralFolder: string;
  files: Files;
  disk: RawDisk;
  findExecutable(command: string, env: Environment): Promise<Executable | null>;
  /** Whether a process that was there at `since`, in epoch ms by that machine's clock, still is. */
  isRunning(pid: number, since: number): Promise<boolean>;
  /** What it starts counts as that run's. A run has one scope at a time for each `purpose`. */
  openScope(runId?: number, purpose?: 'run' | 'script'): MachineScope;
}

/** Paths are absolute. Each call rejects only when the machine cannot be reached. */
export interface Files {
  /** Follows dangling links and takes names that do not exist yet. `null` when the result cannot be known. */
  realPath(path: string): Promise<string | null>;
  /** `null` if nothing is there. */
  kindOf(path: string): Promise<'file' | 'folder' | 'other' | null>;
  /** A file from its start or from a byte. `null` if nothing is there, and `undefined` for what is unreadable or no plain file. */
  read(path: string, maxBytes: number, from?: number): Promise<Buffer | null | undefined>;
  /** For a file of any size. `null` too if it cannot be read. */
  firstLineWith(path: string, text: string): Promise<string | null>;
  /** Sorted paths. A pattern is plain names and `*`, or `**` and one name for any depth. */
  glob(folder: string, pattern: string): Promise<string[]>;
  /** Changes when the file is replaced. */
  stampOf(path: string): Promise<string>;
  /** For each path, `null` if nothing is there. A link is not followed. */
  entriesAt(paths: string[]): Promise<(FileEntry | null)[]>;
  /** About how many bytes a folder takes on the disk. Links are not followed, and what cannot be read counts as 0. */
  sizeOf(folder: string): Promise<number>;
  /** With its parents, private to the user. Also rejects if that fails. */
  makeFolder(path: string): Promise<void>;
  /** A file, a link or a whole folder, if it is there. Also rejects if that fails. */
  remove(path: string): Promise<void>;
  /** A whole folder, to where nothing is yet. Also rejects if that fails. */
  copy(from: string, to: string): Promise<void>;
  /** `null` for what is no link. */
  readLink(path: string): Promise<string | null>;
  /** On Windows, an absolute `target` makes a junction. Also rejects if that fails. */
  makeLink(target: string, path: string): Promise<void>;
  /** `at` is in epoch ms, by that machine's clock. A link is not followed. Also rejects if that fails. */
  setModified(paths: string[], at: number): Promise<void>;
}

export interface FileEntry {
  kind: 'file' | 'folder' | 'other';
  size: number;
  /** Whether its mode keeps even its owner from writing it. */
  isReadOnly: boolean;
  /** When it, or anything about it, last changed: in epoch ms, by that machine's clock. */
  changedAt: number;
  /** Changes with its content or mode. */
  stamp: string;
}

/** Processes and private files on one machine, which end together. */
export interface MachineScope extends Pick<ProcessScope, 'spawn' | 'takeStock' | 'kill'> {
  exec(launch: Launch): Promise<ExecResult>;
  /** Writes a private file and returns its path. `name` may hold folders. One that starts with `#!` can be run. */
  writeScratchFile(name: string, content: string): Promise<string>;
  /** What to start on a pseudo-terminal of this computer, for `launch` to run on the machine. */
  forTerminal(launch: Launch): Promise<Launch>;
  /** As `ProcessScope.hasStrays`. Absent where it cannot be told. */
  hasStrays?(): Promise<boolean>;
  /** From now on, what it has started counts as that run's. */
  assignTo?(runId: number): void;
  /** Settles if the machine goes out of reach, before any of the scope's processes is reported as ended by that. */
  lost: Promise<Failure>;
}

const MAX_TEXT_BYTES = 2 * 1024 * 1024;

/** Without a BOM. `null` if there is no such file, and `undefined` for one that is huge, unreadable or no plain file. */
export async function readText(files: Files, path: string): Promise<string | null | undefined> {
  const bytes = await files.read(path, MAX_TEXT_BYTES + 1);
  return bytes && (bytes.length > MAX_TEXT_BYTES ? undefined : new TextDecoder().decode(bytes));
}

/** `realFolder`, on this computer or a target. There `~` may stand for the home, which a caller cannot know. */
export async function realFolderOn({ target, files, home }: Machine, given: string, argument: string): Promise<string> {
  if (target === undefined) return realFolder(given, argument);
  const path = underHome(given, home);
  if (!posix.isAbsolute(path)) {
    throw new Error(`${argument} must be an absolute path on ${target}, but it is "${path}". Give the full path.`);
  }
  const [real, kind] = await Promise.all([files.realPath(path), files.kindOf(path)]);
  if (real && kind === 'folder') return real;
  throw new Error(`${argument} is no folder on ${target}: ${path}. Create it there, or name another.`);
}
