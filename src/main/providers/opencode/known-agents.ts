import { isDeepStrictEqual } from 'node:util';
import type { Agent } from './config.ts';

interface Known {
  agent: Agent;
  isLikely: boolean;
  /** Set once a running process has had another. If it is then read again, no process will ever confirm it. */
  wasRefuted?: boolean;
}

/** To read an agent costs a whole start of the CLI. So does a wrong guess, so one that varies is not guessed. */
export class KnownAgents {
  readonly #byKey = new Map<string, Known>();

  likely(key: string): Agent | undefined {
    const known = this.#byKey.get(key);
    return known?.isLikely ? known.agent : undefined;
  }

  noteRead(key: string, agent: Agent): void {
    const known = this.#byKey.get(key);
    if (known && isDeepStrictEqual(known.agent, agent)) known.isLikely = !known.wasRefuted;
    else this.#byKey.set(key, { agent, isLikely: !known });
  }

  noteRefuted(key: string, agent: Agent): void {
    const known = this.#byKey.get(key);
    if (known?.agent === agent) Object.assign(known, { isLikely: false, wasRefuted: true });
  }
}
