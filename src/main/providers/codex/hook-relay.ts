import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { messageOf } from '../../../shared/failure.ts';
import { RUN_AS_NODE } from '../../installation.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { shellQuote } from '../../machines/process/shell-quote.ts';
import type { SessionContext } from '../provider.ts';
import type { Config } from './config.ts';
import type { Connection } from './connection.ts';

// Codex tells its client nothing before a command that it runs unasked, nor after one that its sandbox stops at once.
// It does tell a hook. This one leaves each call in a folder and waits for Belay's answer there. Belay reaches the
// folder through Codex's own file methods, so the hook needs no socket and no Node, which a target may lack.

export const HookCall = z.object({
  hook_event_name: z.enum(['PreToolUse', 'PostToolUse']),
  tool_name: z.string(),
  tool_use_id: z.string(),
  tool_input: z.object({ command: z.string() }),
  tool_response: z.string().catch(''),
  /** The thread of a sub-agent. */
  agent_id: z.string().optional(),
});
export type HookCall = z.infer<typeof HookCall>;

export interface HookAnswer {
  /** Runs in place of the command. */
  command?: string;
  /** Stops the call, and is told to the model. */
  refusal?: string;
  /** Told to the model after the call. */
  advice?: string;
}

export interface HookFiles {
  /** For `codex app-server`. They hold for that process alone. */
  args: string[];
  folder: string;
}

export const HookList = z.object({
  data: z.array(
    z.object({
      hooks: z.array(
        z.looseObject({ key: z.string(), eventName: z.string(), source: z.string(), currentHash: z.string() }),
      ),
    }),
  ),
});

const OWN_SOURCE = 'sessionFlags';
const OwnRun = z.object({ run: z.object({ id: z.string(), source: z.literal(OWN_SOURCE), status: z.string() }) });
const Listing = z.object({ entries: z.array(z.object({ fileName: z.string() })) });
const Content = z.object({ dataBase64: z.string() });

const FAILED = 'Belay could not check this call';
const POLL_MS = 4;
/** A call may wait for a person, and Codex goes on without a hook that times out. */
const TIMEOUT_SECONDS = 20 * 24 * 60 * 60;

export async function writeHook(
  write: SessionContext['writeScratchFile'],
  platform: NodeJS.Platform,
): Promise<HookFiles> {
  const marker = await write('hook-calls/.keep', '');
  const folder = pathStyle(marker).dirname(marker);
  const command = await (platform === 'win32' ? windowsHook : posixHook)(write, folder);
  const hook = (event: string, tools: string): string[] => [
    '-c',
    `hooks.${event}=[{matcher="^(${tools})$",hooks=[{type="command",timeout=${TIMEOUT_SECONDS},command=${JSON.stringify(command)}}]}]`,
  ];
  const args = ['-c', 'features.hooks=true', ...hook('PreToolUse', 'Bash|apply_patch'), ...hook('PostToolUse', 'Bash')];
  return { args, folder };
}

/** Trusts Belay's hook where it is `wanted`, and turns off those that would answer an approval in a person's place. */
export function hookStates({ data }: z.infer<typeof HookList>, wanted: boolean, userHasHooksOff: boolean): Config {
  return Object.fromEntries(
    data
      .flatMap((entry) => entry.hooks)
      .flatMap(({ key, source, eventName, currentHash }): [string, Config][] => {
        if (source === OWN_SOURCE) return [[key, { enabled: wanted, trusted_hash: currentHash }]];
        return userHasHooksOff || eventName === 'permissionRequest' ? [[key, { enabled: false }]] : [];
      }),
  );
}

/** An administrator can make Codex leave it out. */
export function hasOwnHook({ data }: z.infer<typeof HookList>): boolean {
  return data.some(({ hooks }) => hooks.some(({ source }) => source === OWN_SOURCE));
}

/** Those that would answer an approval do not count, since they are turned off. */
export function hasOtherHooks({ data }: z.infer<typeof HookList>): boolean {
  return data.some(({ hooks }) =>
    hooks.some(({ source, eventName }) => source !== OWN_SOURCE && eventName !== 'permissionRequest'),
  );
}

/** Answers the calls of Belay's hook. */
export class HookRelay {
  readonly #connection: Pick<Connection, 'read' | 'request'>;
  readonly #folder: string;
  readonly #answer: (call: HookCall) => Promise<HookAnswer>;
  readonly #running = new Set<string>();
  #taken = new Set<string>();
  #answering = 0;
  #watching = false;

  constructor(
    connection: Pick<Connection, 'read' | 'request'>,
    folder: string,
    answer: (call: HookCall) => Promise<HookAnswer>,
  ) {
    this.#connection = connection;
    this.#folder = folder;
    this.#answer = answer;
  }

  /** Returns whether the notification was routine news of this hook. */
  onNotification(method: string, params: unknown): boolean {
    const run = method.startsWith('hook/') ? OwnRun.safeParse(params).data?.run : undefined;
    if (!run) return false;
    if (method === 'hook/started') this.#running.add(run.id);
    else this.#running.delete(run.id);
    void this.#watch();
    return run.status !== 'failed';
  }

  /** Codex does not report the end of a hook whose turn was interrupted. */
  forgetRunning(): void {
    this.#running.clear();
  }

  async #watch(): Promise<void> {
    if (this.#watching) return;
    this.#watching = true;
    try {
      while (this.#running.size > this.#answering) {
        await sleep(POLL_MS);
        const { entries } = await this.#connection.read('fs/readDirectory', { path: this.#folder }, Listing);
        const names = entries.map(({ fileName }) => fileName).filter((name) => name.endsWith('.call'));
        for (const name of names) if (!this.#taken.has(name)) void this.#take(name);
        this.#taken = new Set(names);
      }
    } catch {
      // The process has gone, and the turn fails for that reason.
    } finally {
      this.#watching = false;
    }
  }

  async #take(name: string): Promise<void> {
    const path = pathStyle(this.#folder).join(this.#folder, name);
    this.#answering++;
    const output = await this.#outputFor(path).catch((error) => refusal(`${FAILED}: ${messageOf(error)}`));
    const dataBase64 = Buffer.from(`${JSON.stringify(output)}\n`).toString('base64');
    await this.#connection.request('fs/writeFile', { path: `${path}.answer`, dataBase64 }).catch(() => {});
    this.#answering--;
    void this.#watch();
  }

  async #outputFor(path: string): Promise<object> {
    const { dataBase64 } = await this.#connection.read('fs/readFile', { path }, Content);
    const call = HookCall.parse(JSON.parse(Buffer.from(dataBase64, 'base64').toString()));
    const { command, advice, refusal: reason } = await this.#answer(call);
    const hookEventName = call.hook_event_name;
    if (reason !== undefined) return refusal(reason);
    if (advice !== undefined) return { hookSpecificOutput: { hookEventName, additionalContext: advice } };
    // Codex wants `allow` beside a new input, and still asks whatever it would have asked.
    const rewrite = { hookEventName, permissionDecision: 'allow', updatedInput: { command } };
    return command === undefined ? {} : { hookSpecificOutput: rewrite };
  }
}

function refusal(reason: string): object {
  return { decision: 'block', reason };
}

/** Codex goes on after a hook that fails, unless its status is 2. `read` fails until the answer's line is whole. */
async function posixHook(write: SessionContext['writeScratchFile'], folder: string): Promise<string> {
  const script = `fail() { echo ${FAILED} >&2; exit 2; }
call=$(mktemp ${shellQuote(folder)}/XXXXXXXXXX) && cat >"$call" && mv "$call" "$call.call" || fail
tries=0
until IFS= read -r answer 2>/dev/null <"$call.call.answer"; do
  [ -e "$call.call" ] || fail
  tries=$((tries + 1))
  if [ $tries -lt 60 ]; then sleep 0.005; else sleep 0.2; fi
done
rm -f "$call.call" "$call.call.answer"
printf '%s\\n' "$answer"
`;
  return `/bin/sh ${shellQuote(await write('hook.sh', script))}`;
}

async function windowsHook(write: SessionContext['writeScratchFile'], folder: string): Promise<string> {
  const source = `const fs = require('node:fs');
const call = require('node:path').join(${JSON.stringify(folder)}, require('node:crypto').randomUUID());
fs.writeFileSync(call, fs.readFileSync(0));
fs.renameSync(call, call + '.call');
const timer = setInterval(() => {
  fs.statSync(call + '.call');
  const answer = fs.existsSync(call + '.call.answer') ? fs.readFileSync(call + '.call.answer', 'utf8') : '';
  if (!answer.endsWith('\\n')) return;
  clearInterval(timer);
  for (const ending of ['.call', '.call.answer']) fs.rmSync(call + ending, { maxRetries: 5 });
  process.stdout.write(answer);
}, 15);
`;
  await write('hook.cjs', source);
  const lines = [
    '@echo off',
    // Left to itself, chcp swallows the call that waits on stdin.
    'chcp 65001 <nul >nul',
    ...Object.entries(RUN_AS_NODE).map(([name, value]) => `set ${name}=${value}`),
    // Named by its own folder, the script is found in a home with accents whatever the code page.
    `"${process.execPath.replaceAll('%', '%%')}" "%~dp0hook.cjs"`,
    'if %errorlevel% equ 0 exit /b 0',
    `echo ${FAILED} 1>&2`,
    'exit /b 2',
  ];
  return `cmd /d /c "${await write('hook.cmd', `${lines.join('\r\n')}\r\n`)}"`;
}
