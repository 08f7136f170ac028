import { randomUUID } from 'node:crypto';
import { SANDBOXED } from '../../../shared/access.ts';
import type { Answer, ApprovalRequest } from '../../../shared/approval.ts';
import type { RunEvent } from '../../../shared/event.ts';
import { messageOf, toFailure } from '../../../shared/failure.ts';
import { stripControls } from '../../../shared/text.ts';
import type { Boundary } from '../../approvals/confinement/boundary.ts';
import { Confinement } from '../../approvals/confinement/confinement.ts';
import { openSandbox, whyNoSandbox } from '../../approvals/confinement/sandbox.ts';
import type { Machine, MachineScope } from '../../machines/machine.ts';
import type { Environment } from '../../machines/process/environment.ts';
import type { Launch } from '../../machines/process/scope.ts';

const KEPT_CHARS = 200_000;
/** The pane gets no more while it runs, so that a flood cannot fill the disk. */
const STREAMED_CHARS = 1_000_000;

/** A command that Belay itself runs on a run's files. */
export interface Script {
  machine: Machine;
  runId: number;
  command: string;
  cwd: string;
  env: Environment;
  /** What it may write, the run's folder first. `null` runs it with no sandbox. */
  folders: [string, ...string[]] | null;
  projectFolder: string;
  /** Changes the boundary that an agent would have in `folders`. */
  adjust?(boundary: Boundary): Boundary;
  limitSec: number;
  signal: AbortSignal;
  /** `noSandbox` says why it would run unconfined, though it should not. */
  admit(noSandbox: string | null): Promise<Answer>;
  ask(request: ApprovalRequest): Promise<Answer>;
  record(event: RunEvent): void;
}

export type ScriptResult =
  /** `exitCode` is `null` if it ran out of time or was killed. `output` is the end of what it printed, unmasked. */
  { ran: true; exitCode: number | null; output: string } | { ran: false; why: string; isLost?: boolean };

/** Shows its output in the run's pane. Resolves once all its processes are gone, and never rejects. */
export async function runScript(script: Script): Promise<ScriptResult> {
  const { machine, runId, command, folders, signal, record } = script;
  const stopped: ScriptResult = { ran: false, why: `“${command}” was stopped.` };
  if (signal.aborted) return stopped;
  const scope = machine.openScope(runId, 'script');
  const warn = (text: string): void => record({ type: 'notice', level: 'warning', text });
  const confinement =
    folders && new Confinement({ ...script, scope, folders, hosts: [], access: () => SANDBOXED, warn, breached: warn });
  const kill = (): void => void scope.kill().catch(() => {});
  signal.addEventListener('abort', kill);
  try {
    const shell = await posixShell(machine, script.env);
    const sandbox = confinement && (await confine(script, confinement, scope, shell));
    signal.throwIfAborted();
    const answer = await script.admit(sandbox?.problem ?? null);
    if (answer.withdrawn) return stopped;
    if (answer.verdict === 'deny') {
      return { ran: false, why: `“${command}” was denied${answer.message ? ` (${answer.message})` : ''}.` };
    }
    const program = sandbox?.launcher
      ? { file: sandbox.launcher, args: [command] }
      : await unconfined(script, scope, shell);
    const work = (): Promise<ScriptResult> => follow(script, scope, { ...program, cwd: script.cwd, env: script.env });
    const result = await (confinement && sandbox?.launcher ? confinement.duringTurn(work) : work());
    return signal.aborted ? stopped : result;
  } catch (error) {
    const isLost = toFailure(error).kind === 'network';
    return signal.aborted ? stopped : { ran: false, why: `“${command}” could not be run. ${messageOf(error)}`, isLost };
  } finally {
    signal.removeEventListener('abort', kill);
    await scope.kill().catch(() => {});
    await confinement?.inspect().catch(() => {});
  }
}

/** A project's commands mean the same whichever shell its user likes. */
export async function posixShell(machine: Machine, env: Environment): Promise<string> {
  return (await machine.findExecutable('bash', env))?.file ?? '/bin/sh';
}

async function confine(
  { machine, adjust = (boundary) => boundary, ask }: Script,
  confinement: Confinement,
  scope: MachineScope,
  shell: string,
): Promise<{ launcher?: string; problem?: string }> {
  const askForHost = async (host: string): Promise<boolean> => (await ask({ kind: 'host', host })).verdict === 'allow';
  const absent = whyNoSandbox(machine);
  if (absent) return { problem: absent };
  const boundary = adjust(await confinement.boundary());
  return openSandbox({ machine, scope, boundary, shell, askForHost }).catch((error: unknown) => {
    if (toFailure(error).kind === 'network') throw error;
    return { problem: messageOf(error).replace(/ (?:Or u|U)se approvals "ask"\.$/, '') };
  });
}

async function unconfined(
  { machine, command }: Script,
  scope: MachineScope,
  shell: string,
): Promise<Pick<Launch, 'file' | 'args'>> {
  if (machine.platform !== 'win32') return { file: shell, args: ['-c', command] };
  // In a file, the text reaches cmd.exe with its quotes as they are, and after `chcp` with its accents too.
  return {
    file: await scope.writeScratchFile('script.cmd', `@echo off\r\nchcp 65001 <nul >nul\r\n${command}\r\n`),
    args: [],
  };
}

async function follow(script: Script, scope: MachineScope, launch: Launch): Promise<ScriptResult> {
  const { command, limitSec, record } = script;
  const id = `belay-${randomUUID()}`;
  const { child, ended } = scope.spawn(launch);
  record({ type: 'tool-call', id, kind: 'run', title: command });
  child.stdin.end();
  let [tail, printed] = ['', 0];
  const hear = (text: string): void => {
    tail = (tail + text).slice(-KEPT_CHARS);
    if (printed < STREAMED_CHARS) record({ type: 'tool-output', id, text });
    printed += text.length;
  };
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', hear);
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    scope.kill().catch(() => {});
  }, limitSec * 1000);
  const { code, error } = await ended;
  clearTimeout(timer);
  for (const stream of [child.stdout, child.stderr]) stream.off('data', hear);
  // A line that was cut could hold half a credential, which masking would not know.
  const whole = printed > KEPT_CHARS ? `[The start is left out.]${tail.replace(/^.*/, '')}` : tail;
  const last = isLate ? `\n[Stopped after ${limitSec} s.]` : (error?.message ?? '');
  const output = stripControls(whole + last).trim();
  const exitCode = isLate ? null : code;
  record({
    type: 'tool-result',
    id,
    status: exitCode === 0 ? 'ok' : 'failed',
    output,
    exitCode: exitCode ?? undefined,
  });
  if (error) throw error;
  return { ran: true, exitCode, output };
}

/** The last lines, within `max` characters. */
export function endOf(output: string, max: number): string {
  if (output.length <= max) return output;
  return `…${output.slice(1 - max).replace(/^.*(?=\n.)/, '')}`.toWellFormed();
}
