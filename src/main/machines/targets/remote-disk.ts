import { randomBytes } from 'node:crypto';
import { posix } from 'node:path';
import { type DiskEdit, type RawDisk, rawEntry } from '../raw-disk.ts';
import { EDIT_LOG, sh } from './scripts.ts';
import { mustSucceed, type Shell } from './shell.ts';

/** The link's shell reads a byte at a time, so more than this travels on a pipe of its own. */
const MAX_INLINE_BYTES = 16 * 1024;
const USERS_MASK = 'umask "$users_mask"';

/** GNU's `stat`, or else BSD's. */
const ENTRY = `stat -c '%f %i %s %y' -- "$at" || stat -f '%Xp %i %z %Fm' -- "$at"`;
const LIST = String.raw`cd "$at" || exit 1
for name in * .[!.]* ..?*; do if [ -e "$name" ] || [ -L "$name" ]; then printf '%s\0' "$name"; fi; done`;

/** A command that prints these bytes. */
function print(bytes: Buffer): string {
  const octal = (byte: string): string => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return `printf '${bytes.toString('latin1').replace(/[^\w ./]/g, octal)}'`;
}

/** On one line. The dot keeps the shell from dropping a line feed at the end. */
function assign(variables: Record<string, Buffer>): string {
  return Object.entries(variables)
    .map(([name, bytes]) => `${name}=$(${print(bytes)}; echo .); ${name}=\${${name}%.}; `)
    .join('');
}

function moveScript(from: Buffer, to: Buffer): string {
  return `${assign({ from, to })}[ ! -e "$to" ] && [ ! -L "$to" ] && mv -f "$from" "$to"`;
}

const makeFolderScript = (at: Buffer): string => `${assign({ at })}(${USERS_MASK}; mkdir "$at")`;
const removeFolderScript = (at: Buffer): string => `${assign({ at })}rmdir "$at"`;

export function remoteDisk(shell: Shell): RawDisk {
  return {
    async entryAt(at) {
      const { status, output } = await shell.ask(assign({ at }) + ENTRY);
      return status === 0 ? rawEntry(Number.parseInt(String(output), 16), String(output)) : null;
    },
    async list(at) {
      const names = await mustSucceed(shell.ask, assign({ at }) + LIST, `${at} could not be listed.`);
      return names.toString('latin1').split('\0').slice(0, -1);
    },
    removeIfEmpty: async (folder) => void (await shell.ask(removeFolderScript(folder)).catch(() => {})),
    async beginEdit(root) {
      const edit = new RemoteEdit(shell, root);
      await edit.begin();
      return edit;
    },
  };
}

/** Notes the inverse of each step on the target, in the script that takes the step. */
class RemoteEdit implements DiskEdit {
  readonly aside: string;
  readonly #shell: Shell;
  readonly #log: string;

  constructor(shell: Shell, root: string) {
    const id = randomBytes(4).toString('hex');
    this.aside = posix.join(root, `.belay-undo-${id}`);
    this.#shell = shell;
    this.#log = `"$scratch"/${EDIT_LOG}${id}`;
  }

  begin(): Promise<void> {
    const aside = assign({ at: Buffer.from(this.aside) });
    return this.#step(`${aside}mkdir -p "$scratch" && mkdir "$at"`, `${aside}rm -rf "$at"`, `make ${this.aside}`);
  }

  async writeFile(path: string, content: Buffer, permissions: number, exact: boolean): Promise<void> {
    const mode = exact ? permissions.toString(8) : permissions & 0o100 ? '+x' : '+r';
    const save = sh`>${path} && chmod ${mode} ${path}`;
    const failure = `${path} could not be written.`;
    if (content.length <= MAX_INLINE_BYTES) {
      await mustSucceed(this.#shell.ask, `${USERS_MASK}; ${print(content)} ${save}`, failure);
    } else {
      // A connection that is cut ends the input early, and `cat` takes that for success.
      const isWhole = sh`[ $(wc -c <${path}) -eq ${content.length} ]`;
      await mustSucceed((script) => this.#shell.run(script, content), `cat ${save} && ${isWhole}`, failure);
    }
  }

  async writeLink(path: string, to: Buffer): Promise<void> {
    await mustSucceed(this.#shell.ask, assign({ to }) + sh`ln -s -- "$to" ${path}`, `${path} could not be made.`);
  }

  move(from: Buffer, to: Buffer): Promise<void> {
    return this.#step(moveScript(from, to), moveScript(to, from), `move ${from} to ${to}`);
  }

  makeFolder(path: Buffer): Promise<void> {
    return this.#step(makeFolderScript(path), removeFolderScript(path), `make ${path}`);
  }

  removeFolder(path: Buffer): Promise<void> {
    return this.#step(removeFolderScript(path), makeFolderScript(path), `remove ${path}`);
  }

  async rollBack(): Promise<void> {
    await mustSucceed(this.#shell.ask, `take_back ${this.#log}`, 'A step could not be taken back.');
  }

  async commit(): Promise<void> {
    const script = `rm -f ${this.#log} && { ${sh`rm -rf ${this.aside}`}; rmdir "$scratch"; :; }`;
    await mustSucceed(this.#shell.ask, script, 'The edit could not be completed.');
  }

  async #step(step: string, inverse: string, what: string): Promise<void> {
    const note = `${sh`printf '%s\n' ${inverse}`} >>${this.#log}`;
    const script = `${step} || exit 1\n${note} || { ${inverse}; exit 1; }`;
    await mustSucceed(this.#shell.ask, script, `Belay could not ${what}.`);
  }
}
