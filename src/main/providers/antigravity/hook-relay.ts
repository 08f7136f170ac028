// The hook's way back from a target, which may have no Node and cannot reach a socket of this computer. A shell there
// passes calls and verdicts between named pipes and its own input and output.
import { posix } from 'node:path';
import { createInterface } from 'node:readline';
import { type Failure, FailureError } from '../../../shared/failure.ts';
import { oneLine } from '../../../shared/text.ts';
import type { Machine } from '../../machines/machine.ts';
import { childEnvironment } from '../../machines/process/environment.ts';
import { type Decide, type HookServer, verdictOn } from './hook-server.ts';

const MAX_CALL_BYTES = 32 * 1024 * 1024;

/** It holds `alive` open for as long as it waits. On any error it fails, which `agy` takes as a denial. */
const HOOK = String.raw`set -e
cd "$BELAY_HOOK_ADDRESS"
[ -p calls ]
call=$(mktemp -d XXXXXXXXXX)
cat >"$call/request"
mkfifo "$call/verdict" "$call/alive"
exec 3<>"$call/verdict"
echo "$call" >calls
exec 4>"$call/alive"
IFS= read -r verdict <&3
printf '%s\n' "$verdict"
`;

/** Prints `ready`, then `asked CALL` and `gone CALL`, and reads `CALL VERDICT`. */
const RELAY = String.raw`mkfifo -m 600 calls && exec 3<>calls || exit 1
while read -r call <&3; do
  case $call in '' | *[!A-Za-z0-9]*) continue ;; esac
  { echo "asked $call"; cat >/dev/null; echo "gone $call"; rm -rf "$call"; } <"$call/alive" &
done &
echo ready
while read -r call verdict; do printf '%s\n' "$verdict" 1<>"$call/verdict" & done`;

export async function startHookRelay(machine: Machine, decide: Decide): Promise<HookServer> {
  const scope = machine.openScope();
  const close = (): void => void scope.kill().catch(() => {});
  try {
    const script = await scope.writeScratchFile('hook.sh', HOOK);
    const folder = posix.dirname(script);
    const env = childEnvironment(machine.env, []);
    const { child, ended } = scope.spawn({ file: '/bin/sh', args: ['-c', RELAY], env, cwd: folder });
    const ready = Promise.withResolvers<null>();
    const waiting = new Map<string, AbortController>();
    let said = '';

    async function answer(call: string): Promise<void> {
      const gone = new AbortController();
      waiting.set(call, gone);
      const request = machine.files.read(posix.join(folder, call, 'request'), MAX_CALL_BYTES);
      const verdict = await verdictOn(
        request.then((bytes) => JSON.parse(String(bytes))),
        decide,
        gone.signal,
      );
      waiting.delete(call);
      if (!gone.signal.aborted) child.stdin.write(`${call} ${JSON.stringify(verdict)}\n`);
    }

    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      said = oneLine(text, 200);
    });
    createInterface({ input: child.stdout }).on('line', (line) => {
      const [news, call = ''] = line.split(' ');
      if (news === 'ready') ready.resolve(null);
      else if (news === 'asked') void answer(call);
      else if (news === 'gone') waiting.get(call)?.abort();
    });
    const broken = ended.then(({ error }): Failure => {
      for (const call of waiting.values()) call.abort();
      if (error instanceof FailureError) return { kind: error.kind, message: error.message };
      const cause = `The shell that carries Antigravity's approvals from ${machine.target} ended${said && ` (${said})`}.`;
      return { kind: 'other', message: `${cause} It needs mkfifo, and a home folder that can hold named pipes.` };
    });
    const failure = await Promise.race([ready.promise, broken]);
    if (failure) throw new FailureError(failure.kind, failure.message);
    return {
      env: { BELAY_HOOK_ADDRESS: folder, BELAY_HOOK_RUNTIME: '/bin/sh', BELAY_HOOK_SCRIPT: script },
      broken,
      close,
    };
  } catch (error) {
    close();
    throw error;
  }
}
