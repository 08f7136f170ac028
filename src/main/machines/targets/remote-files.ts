import { posix } from 'node:path';
import type { FileEntry, Files } from '../machine.ts';
import { shellQuote } from '../process/shell-quote.ts';
import { sh } from './scripts.ts';
import { mustSucceed, type Shell } from './shell.ts';

const KINDS = [null, 'file', 'folder', 'other'] as const;
const MISSING = 44;
const IS_FOLDER = 45;
/** Each costs a process there, and a script on the link must be quick. */
const PATHS_AT_ONCE = 200;

/** Takes the path in `rest`. `/proc/self` leads somewhere else for the agent than for this shell. */
const REAL_PATH = `at= links=0
while [ -n "$rest" ]; do
  case $rest in */*) name=\${rest%%/*} rest=\${rest#*/} ;; *) name=$rest rest= ;; esac
  case $name in '' | .) continue ;; ..) at=\${at%/*}; continue ;; esac
  [ -L "$at/$name" ] || { at=$at/$name; continue; }
  case $at/ in /proc/*) exit 1 ;; esac
  [ $((links += 1)) -le 40 ] && to=$(readlink "$at/$name" && echo .) || exit 1
  case $to in /*) at= ;; esac
  rest=\${to%??}/$rest
done
if cd "$at/"; then env pwd -P; else printf '%s\\n' "$at"; fi`;

/** Prints the kind, size, change time, inode and exact change time of a path on one line, or an empty line. GNU's `stat`, or else BSD's. */
const DESCRIBE = `if stat -c %s / >/dev/null; then option=-c format='%A %s %Z %i %z'; else option=-f format='%Sp %z %c %i %Fc'; fi
describe() {
  printf '%s\\n' "$(stat "$option" "$format" -- "$1")"
}`;

function toEntry(line = ''): FileEntry | null {
  const [, type, size, seconds] = /^(.)\S* (\d+) (\d+) /.exec(line) ?? [];
  const kind = type === '-' ? 'file' : type === 'd' ? 'folder' : 'other';
  return type
    ? { kind, size: Number(size), isReadOnly: line[2] === '-', changedAt: Number(seconds) * 1000, stamp: line }
    : null;
}

function inBatches<T>(paths: string[], work: (batch: string[]) => Promise<T>): Promise<T[]> {
  const starts = Array.from({ length: Math.ceil(paths.length / PATHS_AT_ONCE) }, (_, at) => at * PATHS_AT_ONCE);
  return Promise.all(starts.map((start) => work(paths.slice(start, start + PATHS_AT_ONCE))));
}

export function remoteFiles(shell: Shell): Files {
  const line = async (script: string): Promise<string | null> => {
    const { status, output } = await shell.ask(script);
    return status === 0 && output.length > 0 ? output.toString().replace(/\n$/, '') : null;
  };
  const change = async (script: string, failure: string, send = shell.ask): Promise<void> =>
    void (await mustSucceed(send, script, failure));
  return {
    makeFolder: (path) => change(sh`umask 077; mkdir -p -- ${path}`, `The folder ${path} could not be made.`),
    async remove(path) {
      const { status } = await shell.ask(
        sh`at=${path}; [ -d "$at" ] && [ ! -L "$at" ] && exit ${IS_FOLDER}; rm -f -- "$at"`,
      );
      if (status !== 0) await change(sh`rm -rf -- ${path}`, `${path} could not be removed.`, shell.run);
    },
    copy: (from, to) =>
      change(
        sh`mkdir -p -- ${posix.dirname(to)} && cp -RPp -- ${from} ${to}`,
        `${from} could not be copied.`,
        shell.run,
      ),
    readLink: (path) => line(sh`readlink -- ${path}`),
    makeLink: (target, path) => change(sh`ln -s -- ${target} ${path}`, `The link ${path} could not be made.`),
    async setModified(paths, at) {
      const time = new Date(at).toISOString().replace(/\.\d+/, '');
      await inBatches(paths, (batch) =>
        change(`${sh`touch -h -d ${time} --`} ${batch.map(shellQuote).join(' ')}`, 'File times could not be set.'),
      );
    },
    realPath: async (path) => (path.startsWith('/') ? line(`${sh`rest=${path}`}\n${REAL_PATH}`) : null),
    async kindOf(path) {
      const script = sh`at=${path}; [ -f "$at" ] && exit 1; [ -d "$at" ] && exit 2; [ -e "$at" ] && exit 3; :`;
      return KINDS[(await shell.ask(script)).status] ?? null;
    },
    async read(path, maxBytes, from = 0) {
      const { status, output } = await shell.ask(
        sh`at=${path}; [ -e "$at" ] || exit ${MISSING}; [ -f "$at" ] && [ -r "$at" ] || exit 1; ` +
          (from > 0 ? sh`tail -c +${from + 1} <"$at" | head -c ${maxBytes}` : sh`head -c ${maxBytes} <"$at"`),
      );
      return status === 0 ? output : status === MISSING ? null : undefined;
    },
    firstLineWith: (path, text) => line(sh`[ -f ${path} ] && LC_ALL=C grep -F -e ${text} <${path} | head -n 1`),
    async glob(folder, pattern) {
      const list = pattern.startsWith('**/')
        ? sh`find -L ${folder} -name ${pattern.slice(3)} -exec printf '%s\0' {} +`
        : sh`IFS= pattern=${pattern}; for each in ${folder}/$pattern; do
            case $each in */. | */..) continue ;; esac
            if [ -e "$each" ] || [ -L "$each" ]; then printf '%s\0' "$each"; fi
          done`;
      return (await shell.ask(list)).output.toString().split('\0').filter(Boolean).sort();
    },
    async entriesAt(paths) {
      const describe = async (batch: string[]): Promise<(FileEntry | null)[]> => {
        const { output } = await shell.ask([DESCRIBE, ...batch.map((path) => sh`describe ${path}`)].join('\n'));
        const lines = output.toString().split('\n');
        return batch.map((_, at) => toEntry(lines[at]));
      };
      return (await inBatches(paths, describe)).flat();
    },
    sizeOf: async (folder) =>
      1024 * (Number.parseInt(String((await shell.run(sh`du -sk -- ${folder}`)).output), 10) || 0),
    stampOf: async (path) => (await line(sh`ls -dilL ${path}`)) ?? '',
  };
}
