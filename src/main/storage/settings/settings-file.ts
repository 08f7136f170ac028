import { readFileSync, statSync, unwatchFile, watchFile } from 'node:fs';
import { join } from 'node:path';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import writeFileAtomic from 'write-file-atomic';
import type { z } from 'zod';
import { byKey, checkInput } from '../../../shared/explain-input.ts';
import { messageOf } from '../../../shared/failure.ts';
import { MaxRuns, Settings, type SettingsState } from '../../../shared/settings.ts';
import { changeValue } from '../config-formats/json-format.ts';
import { explainStorageError } from '../database.ts';
import { defaultSlots } from './default-slots.ts';

type FileState = Omit<SettingsState, 'warnings'>;

/** How long an editor may take between emptying the file and writing it. */
const SAVE_MS = 1000;

const OnThisComputer = Settings.extend({ maxRuns: MaxRuns.default(defaultSlots()) });

export function parseSettings(text: string): Settings {
  return parseJsonFile(text, OnThisComputer);
}

/** Takes comments and trailing commas. Throws an error that says where the text is wrong. */
export function parseJsonFile<Value>(text: string, schema: z.ZodType<Value>): Value {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const lines = text.slice(0, error.offset).split('\n');
    const column = (lines.at(-1)?.length ?? 0) + 1;
    const words = printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&');
    throw new Error(`${words.toLowerCase()} at line ${lines.length}, column ${column}`);
  }
  const checked = checkInput(schema, value ?? {}, byKey('its top level'));
  if ('problems' in checked) throw new Error(checked.problems.join('; '));
  return checked.value;
}

/** `settings.json`, which the app and the user's editor both change. */
export class SettingsFile {
  readonly #path: string;
  readonly #changed: () => void;
  readonly #reload = (): void => void this.state;
  #state: FileState;
  #stamp = 'none';
  #recheck: NodeJS.Timeout | undefined;

  constructor(dataFolder: string, changed: () => void) {
    this.#path = join(dataFolder, 'settings.json');
    this.#changed = changed;
    this.#state = { path: this.#path, values: parseSettings(''), problem: null };
    // Polled: a watch on the file is lost when an editor replaces it, and one on the folder fires for every event stored.
    watchFile(this.#path, { interval: 1000, persistent: false }, this.#reload);
  }

  get state(): FileState {
    const stat = statSync(this.#path, { throwIfNoEntry: false });
    const stamp = stat ? `${stat.ino} ${stat.ctimeMs} ${stat.size}` : 'none';
    if (stat?.size === 0 && this.#stamp !== 'none' && Math.abs(Date.now() - stat.ctimeMs) < SAVE_MS) {
      // The defaults must not replace the user's limits in the middle of a save.
      clearTimeout(this.#recheck);
      this.#recheck = setTimeout(this.#reload, SAVE_MS).unref();
    } else if (stamp !== this.#stamp) {
      this.#stamp = stamp;
      try {
        this.#state = { path: this.#path, values: parseSettings(this.#read()), problem: null };
      } catch (error) {
        const problem = `${this.#path} cannot be used: ${messageOf(error)}. Mend the file; no run starts until then.`;
        this.#state = { ...this.#state, problem };
      }
      queueMicrotask(this.#changed);
    }
    return this.#state;
  }

  get values(): Settings {
    return this.state.values;
  }

  /** For anything that grants access: a broken file may hold a limit that we cannot see. */
  requireValid(): Settings {
    const { values, problem } = this.state;
    if (problem) throw new Error(problem);
    return values;
  }

  update(patch: Record<string, unknown>): FileState {
    const before: Record<string, unknown> = this.requireValid();
    let text = this.#read();
    for (const [key, value] of Object.entries(patch)) text = changeValue(text, [key], before[key], value);
    parseSettings(text);
    try {
      writeFileAtomic.sync(this.#path, text.endsWith('\n') ? text : `${text}\n`, { mode: 0o600 });
    } catch (error) {
      throw new Error(explainStorageError(error, this.#path));
    }
    return this.state;
  }

  close(): void {
    unwatchFile(this.#path, this.#reload);
    clearTimeout(this.#recheck);
  }

  #read(): string {
    // TextDecoder drops a byte-order mark.
    return this.#stamp === 'none' ? '' : new TextDecoder().decode(readFileSync(this.#path));
  }
}
