import type { Call } from '../../../shared/api/index.ts';
import { messageOf } from '../../../shared/failure.ts';
import { oneLine } from '../../../shared/text.ts';
import type { Topics } from '../../callers/topics.ts';
import { withDeadline } from '../../deadline.ts';
import type { Machine } from '../../machines/machine.ts';
import { underHome } from '../../machines/paths/home.ts';
import { collectOutput } from '../../machines/process/scope.ts';
import type { SettingsFile } from '../../storage/settings/settings-file.ts';
import { News } from './news.ts';
import { followHost } from './overview.ts';
import type { Notice } from './wording.ts';

const DEADLINE_MS = 15_000;
/** While the command hangs, older events give way to newer ones. */
const MAX_WAITING = 50;

interface NotifyParts {
  call: Call;
  settings: SettingsFile;
  topics: Topics;
  machine: Machine;
  report(problem: string): void;
}

/** Gives each event to the user's `notifyCommand`, one at a time. Call the result to stop. */
export function serveNotifyCommand({ call, settings, topics, machine, report }: NotifyParts): () => void {
  const waiting: Notice[] = [];
  let isSending = false;
  let following: AbortController | undefined;

  async function sendAll(): Promise<void> {
    if (isSending) return;
    isSending = true;
    for (let notice = waiting.shift(); notice; notice = waiting.shift())
      await send(settings.values.notifyCommand, notice, machine).catch((error: unknown) => report(messageOf(error)));
    isSending = false;
  }

  function stop(): void {
    following?.abort();
    following = undefined;
    waiting.length = 0;
  }

  /** Following the host costs a little at every change, so it is done only while there is a command. */
  function followSetting(): void {
    const isWanted = settings.values.notifyCommand.length > 0;
    if (!isWanted) stop();
    if (!isWanted || following) return;
    following = new AbortController();
    const { signal } = following;
    const news = new News(call);
    const hear: Parameters<typeof followHost>[2] = async (overview) => {
      const notices = await news.take(overview, true);
      if (signal.aborted) return;
      waiting.push(...notices);
      waiting.splice(0, waiting.length - MAX_WAITING);
      void sendAll();
    };
    void followHost(call, (error) => report(messageOf(error)), hear, signal);
  }

  topics.on('settings', followSetting);
  followSetting();
  return stop;
}

async function send([command = '', ...args]: string[], notice: Notice, machine: Machine): Promise<void> {
  const { env, home } = machine;
  const program = await machine.findExecutable(underHome(command, home), env);
  if (!program) throw new Error(`"${command}" was not found, or is not executable.`);
  const scope = machine.openScope();
  try {
    const started = scope.spawn({ file: program.file, args: [...program.args, ...args], env, cwd: home });
    started.child.stdin.write(`${JSON.stringify(notice)}\n`);
    const { code, stderr } = await withDeadline(collectOutput(started), DEADLINE_MS, () => {
      throw new Error(`"${command}" was ended after ${DEADLINE_MS / 1000} s.`);
    });
    if (code !== 0) throw new Error(`"${command}" exited with code ${code}. ${oneLine(stderr, 300)}`);
  } finally {
    await scope.kill();
  }
}
