import type { Answer } from '../../shared/approval.ts';
import type { WatchedConversation } from '../../shared/watched.ts';
import type { WatchedCase } from '../approvals/inbox.ts';
import type { Suspect } from '../callers/identify.ts';
import type { SettingsPlace } from './provider.ts';

/** Where a CLI keeps its files on this computer. */
export type CliHome = SettingsPlace['cli'];

/** How Belay follows the conversations that a person holds with a CLI in a terminal of their own. */
export interface Watcher {
  provider: string;
  /** How Belay hears of them, in a sentence for the person who turns it on. */
  how: string;
  /** The entry that the CLI's configuration needs, if any. */
  hook?: HookEntry;
  /** The ids of the conversations that any process has open. Needs no watching, and changes nothing. */
  openIds(cli: CliHome): Promise<string[]>;
  start(context: WatchContext): Watch;
}

/** The functions throw for a text that they cannot understand. An empty text stands for no file. */
export interface HookEntry {
  file(cli: CliHome): string;
  /** Belay's entries in the text, as a person should see them. Empty if there are none. */
  show(text: string): string;
  /** `launcher` is the path of the `belay` command. */
  add(text: string, launcher: string): string;
  remove(text: string): string;
  /** Why the CLI would not call a hook that is there, or `null`. */
  whyUnheard(text: string): string | null;
}

export interface Sighting extends Omit<WatchedConversation, 'id' | 'provider' | 'title'> {
  /** Set where the CLI says it. */
  title?: string;
}

export interface WatchedRequest extends Omit<WatchedCase, 'conversation'> {
  conversation: Sighting;
}

export interface WatchContext {
  cli: CliHome;
  /** Whether a process descends from one of Belay's runs. */
  isOfRun(pid: number): Promise<boolean>;
  /** Says that `conversations` may have changed. */
  changed(): void;
  /** Abort `withdrawn` with the reason in words. A `withdrawn` answer is no decision, and must not reach the CLI. */
  ask(asked: WatchedRequest, withdrawn: AbortSignal): Promise<Answer>;
}

export interface Watch {
  readonly conversations: Sighting[];
  /** Why nothing can be heard just now, or `null`. */
  readonly problem: string | null;
  /** Catches up with what is open. Called every second. */
  look(): Promise<void>;
  /** Whether a process descends from a conversation, even from one that `look` has yet to find. */
  hasStarted(suspect: Suspect): Promise<boolean>;
  /** What a hook should print, or `null` to leave the request to the CLI. `gone` aborts when the hook has ended. */
  answerHook?(input: unknown, gone: AbortSignal): Promise<object | null>;
  close(): void;
}

export const ANSWERED_IN_TERMINAL = 'answered in its terminal';
