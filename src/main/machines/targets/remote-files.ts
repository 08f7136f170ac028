import type { FileEntry, Files } from '../machine.ts';
import type { Link } from './link.ts';
import { sh } from './scripts.ts';

const KINDS = [null, 'file', 'folder', 'other'] as const;
const MISSING = 44;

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

/** Prints the kind, size, change time and inode of a path on one line, or an empty line. GNU's `stat`, or else BSD's. */
const DESCRIBE = `if stat -c %s / >/dev/null; then option=-c format='%A %s %Z %i'; else option=-f format='%Sp %z %c %i'; fi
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

export function remoteFiles(link: Pick<Link, 'ask'>): Files {
  const line = async (script: string): Promise<string | null> => {
    const { status, output } = await link.ask(script);
    return status === 0 && output.length > 0 ? output.toString().replace(/\n$/, '') : null;
  };
  const change = async (script: string, failure: string): Promise<void> => {
    if ((await link.ask(script)).status !== 0) throw new Error(failure);
  };
  return {
    makeFolder: (path) => change(sh`umask 077; mkdir -p -- ${path}`, `The folder ${path} could not be made.`),
    remove: (path) => change(sh`rm -rf -- ${path}`, `${path} could not be removed.`),
    realPath: async (path) => (path.startsWith('/') ? line(`${sh`rest=${path}`}\n${REAL_PATH}`) : null),
    async kindOf(path) {
      const script = sh`at=${path}; [ -f "$at" ] && exit 1; [ -d "$at" ] && exit 2; [ -e "$at" ] && exit 3; :`;
      return KINDS[(await link.ask(script)).status] ?? null;
    },
    async read(path, maxBytes) {
      const { status, output } = await link.ask(
        sh`at=${path}; [ -e "$at" ] || exit ${MISSING}; [ -f "$at" ] && head -c ${maxBytes} <"$at"`,
      );
      return status === 0 ? output : status === MISSING ? null : undefined;
    },
    firstLineWith: (path, text) => line(sh`[ -f ${path} ] && LC_ALL=C grep -F -e ${text} <${path} | head -n 1`),
    async glob(folder, pattern) {
      const list = pattern.startsWith('**/')
        ? sh`find -L ${folder} -name ${pattern.slice(3)} -exec printf '%s\0' {} +`
        : sh`IFS= pattern=${pattern}; for each in ${folder}/$pattern; do [ -e "$each" ] && printf '%s\0' "$each"; done`;
      return (await link.ask(list)).output.toString().split('\0').filter(Boolean).sort();
    },
    async entriesAt(paths) {
      const { output } = await link.ask([DESCRIBE, ...paths.map((path) => sh`describe ${path}`)].join('\n'));
      const lines = output.toString().split('\n');
      return paths.map((_, at) => toEntry(lines[at]));
    },
    sizeOf: async (folder) =>
      1024 * (Number.parseInt(String((await link.ask(sh`du -sk -- ${folder}`)).output), 10) || 0),
    stampOf: async (path) => (await line(sh`ls -dilL ${path}`)) ?? '',
  };
}
