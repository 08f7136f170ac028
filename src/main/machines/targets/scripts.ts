// What runs on the far side. It takes a POSIX shell and the usual utilities, and is never saved there.
import { shellQuote } from '../process/shell-quote.ts';

/** Marks every process that Belay starts on a target. Not the local marker: a target may be this very computer. */
export const REMOTE_MARKER = 'BELAY_REMOTE';

const DECODE = '$(printf %b "$line")';

/**
 * All that a target is ever told on a command line, where `ps` shows it and a login shell of any kind reads it again.
 * The real script is the first line of stdin, and `read` leaves the rest for that script.
 */
export const RUN_FIRST_LINE = `IFS= read -r line && eval "${DECODE}"`;

export function asLine(script: string): string {
  return `${script.replaceAll('\\', '\\\\').replaceAll('\n', '\\n')}\n`;
}

/** A template whose values become single words. */
export function sh(parts: TemplateStringsArray, ...words: (string | number)[]): string {
  return String.raw(parts, ...words.map((word) => shellQuote(String(word))));
}

/** Each prints a process a line: pid, parent, group, start, and whether its marker starts with $1. */
export const PROCESS_TABLES = String.raw`
table_from_proc() {
  { grep -lF "${REMOTE_MARKER}=$1" /proc/[0-9]*/environ; cat /proc/[0-9]*/stat; } 2>/dev/null | awk '
    /^\/proc\// { split($0, names, "/"); marked[names[3]] = 1; next }
    { pid = $1; sub(/.*\) /, ""); if ($1 != "Z") print pid, $2, $3, $20, (pid in marked) }'
}
table_from_ps() {
  if [ "$(uname -s)" = Darwin ]; then all=-axwwE; else all=axwwe; fi
  LC_ALL=C ps $all -o pid= -o ppid= -o pgid= -o state= -o lstart= -o command= |
    awk -v marker="$1" '$4 !~ /^Z/ { print $1, $2, $3, $8, (index($0, "${REMOTE_MARKER}" "=" marker) > 0) }'
}`;

/**
 * `members MARKER SEEN GROUP` prints PID@START for each process that has the marker, is among those seen, is in the
 * group, or descends from one of these; this shell and its children are left out.
 */
export const PROCESS_TREES = `${PROCESS_TABLES}
members() {
  if [ -r /proc/self/stat ]; then table_from_proc "$1"; else table_from_ps "$1"; fi |
    awk -v seen=" $2 " -v leader="$3" -v self=$$ '
    { parent[$1] = $2; group[$1] = $3; id[$1] = $1 "@" $4 }
    $5 || $3 == leader || index(seen, " " id[$1] " ") { found[$1] = 1 }
    END {
      spared[self] = 1
      do {
        more = 0
        for (pid in id) {
          if (!(pid in spared) && (parent[pid] in spared)) spared[pid] = more = 1
          if (!(pid in found) && ((parent[pid] in found) || (group[pid] in found))) found[pid] = more = 1
        }
      } while (more)
      for (pid in found) if (!(pid in spared)) printf "%s ", id[pid]
    }'
}
signal() { for each in $2; do kill -s "$1" "\${each%@*}" 2>/dev/null || :; done; }
end_tree() {
  left=
  for how in TERM KILL KILL KILL; do
    left=$(members "$1" "$left" "$2")
    [ -n "$left" ] || break
    signal $how "$left"
    [ $how = KILL ] || { sleep 0.3 || sleep 1; } 2>/dev/null
  done
}`;

/** Seconds without a line from Belay, after which a target ends everything by itself. */
export const TARGET_PATIENCE_SEC = 25;

export const scratchName = (linkId: string): string => `.belay-run-${linkId}`;

/** Starts the name of a file in the link's folder that holds, one a line, the inverse of each step of an open edit. */
export const EDIT_LOG = 'edit-';

/**
 * `take_back LOG` runs a log from its end, and `drop FOLDER` does that for all of a link's before it removes the folder.
 * The log is renamed first, so that only one of several shells runs it.
 */
const TAKING_BACK = `take_back() {
  taken=\${1%/*}/taken-\${1##*/}
  mv "$1" "$taken" || return
  steps=$(awk '{ line[NR] = $0 } END { for (at = NR; at; at--) print line[at] " || return" }' "$taken")
  rm -f "$taken"
  eval "$steps"
}
drop() {
  for log in "$1"/${EDIT_LOG}*; do [ ! -f "$log" ] || take_back "$log"; done
  rm -rf "$1"
}`;

/**
 * Runs each line of stdin as a script and follows its output with the fence and its status. When the lines end, or stop
 * coming as on a dead network, it ends every process of the link and removes the link's files. Files that a keeper had
 * no chance to remove, as in a power cut, go with a later one.
 */
export function keeperScript(linkId: string, fence: string, patienceSec: number): string {
  return `${PROCESS_TREES}
${TAKING_BACK}
users_mask=$(umask)
scratch=$HOME/${scratchName(linkId)}
finish() { trap '' HUP TERM; drop "$scratch"; end_tree ${linkId}.; }
trap '' USR1 PIPE
(
  quiet=0
  trap quiet=0 USR1
  while kill -0 $$ && [ $((quiet += 1)) -le ${patienceSec} ]; do sleep 1; done
  finish
  [ $quiet -le ${patienceSec} ] || kill -s KILL $$
) </dev/null >/dev/null 2>&1 &
timer=$!
trap 'finish; kill -s KILL $timer' EXIT
trap exit HUP TERM
find "$HOME"/${scratchName('*')} -prune -type d -mtime +0 -exec rm -rf {} + 2>/dev/null
while IFS= read -r line; do
  kill -s USR1 $timer
  (umask 077; eval "${DECODE}") </dev/null 2>/dev/null
  printf '${fence}%3d' $?
done`;
}

/** Keeps the link's files from looking abandoned. */
export const HEARTBEAT = 'touch -c "$scratch"';

/** Prints the separator before each variable and after the last. */
export function environmentScript(separator: string): string {
  return `BEGIN { for (name in ENVIRON) printf "${separator}%s=%s", name, ENVIRON[name]; printf "${separator}" }`;
}
