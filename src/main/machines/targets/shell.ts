import { oneLine } from '../../../shared/text.ts';
import type { Reply } from './replies.ts';

/** The two ways to run a script on a target. Each rejects only when the target cannot be reached. */
export interface Shell {
  /** In the link's own shell, where it must be quick: while it runs, the target cannot tell that Belay is still there. */
  ask(script: string): Promise<Reply>;
  /** In a process of its own, for as long as it takes. */
  run(script: string, input?: Buffer): Promise<Reply>;
}

/** Resolves to the script's output, or throws `failure` with what it printed. */
export async function mustSucceed(send: Shell['ask'], script: string, failure: string): Promise<Buffer> {
  const { status, output } = await send(`exec 2>&1\n${script}`);
  if (status === 0) return output;
  throw new Error(`${failure} ${oneLine(String(output), 300)}`.trim());
}
