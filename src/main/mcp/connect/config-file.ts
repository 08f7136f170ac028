import { isUtf8 } from 'node:buffer';
import * as fs from 'node:fs';
import { basename, dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { errorAt } from '../../storage/config-formats/format.ts';

const BACKUP = '.belay-backup-';

/** The text with its BOM, or `null` if there is no file. */
export function readConfig(file: string): string | null {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats) {
    if (isLink(file)) throw new Error(`it is a link to ${fs.readlinkSync(file)}, which does not exist`);
    return null;
  }
  if (!stats.isFile()) throw new Error('it is not a file');
  const bytes = fs.readFileSync(file);
  const text = bytes.toString();
  if (!isUtf8(bytes)) throw errorAt(text, text.indexOf('\ufffd'), 'the text must be saved as UTF-8');
  return text;
}

export function isLink(file: string): boolean {
  return fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
}

/** Newest first. */
function backupNumbers(file: string): number[] {
  const prefix = basename(file) + BACKUP;
  return fs
    .readdirSync(dirname(file))
    .filter((name) => name.startsWith(prefix) && /^[1-9]\d{0,8}$/.test(name.slice(prefix.length)))
    .map((name) => Number(name.slice(prefix.length)))
    .sort((a, b) => b - a);
}

/** Newest first. */
export function backupsOf(file: string): string[] {
  return backupNumbers(file).map((number) => file + BACKUP + number);
}

function backUp(file: string): string {
  // Replacing a file needs no right to write to it, so a read-only one has to be refused here.
  fs.accessSync(file, fs.constants.W_OK);
  const backup = file + BACKUP + ((backupNumbers(file)[0] ?? 0) + 1);
  fs.copyFileSync(file, backup, fs.constants.COPYFILE_EXCL);
  return backup;
}

/** Writes through links and keeps the mode. Returns the backup, if there was a file. */
export function writeConfig(file: string, text: string): string | null {
  fs.mkdirSync(dirname(file), { recursive: true });
  const backup = fs.existsSync(file) ? backUp(file) : null;
  writeFileAtomic.sync(file, text, backup ? {} : { mode: 0o600 });
  return backup;
}
