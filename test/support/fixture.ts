import type { Provider } from '../../src/main/providers/provider.ts';
import type { Directable } from './models/director.ts';
import type { World } from './world.ts';

/** A provider, and what it takes to run its CLI offline. Imports no test runner, so that e2e and bench can use it. */
export interface Fixture {
  /** Names the suite. */
  name: string;
  provider: Provider;
  /** The target that `install` sets up for its runs. */
  target?: string;
  /**
   * Puts the CLI on the world's PATH, signed in to a scripted model that stops with the world. Prompts are scripts:
   * `say: TEXT`, `run: COMMAND`, `write: PATH CONTENT`, `slow: SECONDS` and `fail: STATUS`.
   */
  install(world: World): Promise<Directable & { requests: { body?: unknown }[] }>;
  /** Puts the CLI on the world's PATH with no credential. */
  installSignedOut(world: World): Promise<void>;
  /** Set for a CLI that ends its turn at a denial, where most tell the model and let it answer. */
  stopsAtDenial?: boolean;
  /** Set for a CLI whose sign-in shows only in a run. */
  hidesSignIn?: boolean;
  /** What a turn of `say:` costs, in Belay's terms. */
  tokensPerReply: { inputTokens: number; outputTokens: number };
}
