import type { RunEvent } from '../../../shared/event.ts';
import type { Fingerprints } from './fingerprints.ts';
import { GUESSES } from './guesses.ts';
import { KnownValues } from './known-values.ts';
import { hasRandomPart } from './looks.ts';
import { MaskingStream, maskWhole, type Pass } from './masking-stream.ts';
import { isDistinctive, secretValues, spellings } from './secret-values.ts';
import { SHAPES } from './shapes.ts';

/** When there are more, the older half is forgotten. */
const MAX_REMEMBERED = 4000;
/** Line breaks, marks and hunk headers. Without them, the lines after a masked key would have the wrong numbers. */
const DIFF_FRAME = /\n|(?<=\n)(?:[ +-]|@@ [-+\d, ]+ @@)/g;

/**
 * Where a text comes from. Known values and unmistakable shapes are masked in all.
 * - `written` by a person or an agent. It may be applied as code, so nothing is guessed.
 * - `printed` by a tool. Labelled values are masked too, and are known from then on.
 * - `mixed`, as a diff or a log is. Labelled values are masked, but only there.
 */
export type Origin = 'written' | 'printed' | 'mixed';

/** However a text is cut into chunks, the joined output is what `Redactor.text` makes of the whole. */
export interface RedactingStream {
  push(chunk: string): string;
  /** For a text that has paused: returns its last letters if they were held back. These can no longer be masked. */
  release(): string;
  /** Ends the text and returns what was held back. What is pushed next is a new text. */
  flush(): string;
}

interface ReleasingPass extends Pass {
  /** Whether what is held back gives nothing away. */
  isHarmless(held: string): boolean;
}

export function originOf({ type }: RunEvent): Origin {
  // A failed turn's message quotes what the CLI printed.
  return type === 'tool-output' || type === 'tool-result' || type === 'turn-end' ? 'printed' : 'written';
}

/** Masks credentials: the values of an environment's secret variables, those that tools print, and vendors' tokens. */
export class Redactor {
  /** How many secrets it has masked so far. */
  maskedCount = 0;
  /** Told of each secret that gets a fingerprint. */
  onNewSecret: ((secret: string) => void) | undefined;
  readonly #fingerprints: Fingerprints | undefined;
  readonly #variables = new Set<string[]>();
  readonly #ofVariables = new KnownValues();
  /** The last seen comes last. */
  #remembered = new Set<string>();
  readonly #ofOutput = new KnownValues();
  readonly #passes: Record<Origin, ReleasingPass[]>;

  /** With `fingerprints`, a secret that has appeared in a text is also masked after a restart. */
  constructor(env: Record<string, string>, fingerprints?: Fingerprints) {
    this.#fingerprints = fingerprints;
    this.alsoMask(env);
    const masked = (): void => void this.maskedCount++;
    const isShort = (held: string): boolean => held.length <= 3;
    // Variables go first: a guess or a shape might mask only the part of one that fits its alphabet.
    const variables = {
      shapes: [this.#ofVariables],
      masked: (secret: string) => {
        masked();
        this.#fingerprint(secret);
      },
      isHarmless: isShort,
    };
    const guesses = { shapes: GUESSES, masked, isHarmless: (held: string) => !/\w.{3}/.test(held) };
    const learning = { ...guesses, masked: (secret: string) => this.#remember(secret) };
    const remembered = {
      shapes: [this.#ofOutput, ...(fingerprints ? [fingerprints] : [])],
      masked,
      // Many a plain word begins as some fingerprint does.
      isHarmless: (held: string) =>
        isShort(held) || (isShort(held.slice(this.#ofOutput.undecidedFrom(held, 0))) && !hasRandomPart(held)),
    };
    const shapes = {
      shapes: SHAPES,
      masked,
      isHarmless: (held: string) => !hasRandomPart(held) && !held.includes('\n'),
    };
    this.#passes = {
      written: [variables, remembered, shapes],
      printed: [variables, learning, remembered, shapes],
      mixed: [variables, remembered, guesses, shapes],
    };
  }

  /** Masks the secrets of these variables too, until the result is called. */
  alsoMask(env: Record<string, string>): () => void {
    const secrets = secretValues(env);
    this.#variables.add(secrets);
    this.#ofVariables.add(secrets);
    return () => {
      if (this.#variables.delete(secrets)) this.#ofVariables.replace([...this.#variables].flat());
    };
  }

  text(text: string, origin: Origin = 'written'): string {
    return this.#passes[origin].reduce((rest, pass) => maskWhole(pass, rest), text);
  }

  /** Only what the file held before is remembered: the added lines may be an agent's own code. */
  diff(diff: string): string {
    const masked = this.#passes.mixed.reduce((rest, pass) => maskWhole({ ...pass, spared: DIFF_FRAME }, rest), diff);
    if (masked !== diff) this.text(diff.replace(/^\+.*/gm, ''), 'printed');
    return masked;
  }

  /** A copy of JSON-like data with every string and key masked. */
  value<T>(value: T, origin: Origin = 'written'): T {
    return this.#copy(value, '', origin) as T;
  }

  /** The common kinds of event are spared a walk through all their fields. */
  event(event: RunEvent): RunEvent {
    switch (event.type) {
      case 'usage':
        return event;
      case 'tool-call':
        return { ...event, title: this.text(event.title) };
      case 'tool-result':
        return { ...event, output: this.text(event.output, 'printed') };
      case 'diff':
        return {
          ...event,
          changes: event.changes.map(({ diff, ...change }) => ({ ...this.value(change), diff: this.diff(diff) })),
        };
      default:
        return 'text' in event
          ? { ...event, text: this.text(event.text, originOf(event)) }
          : this.value(event, originOf(event));
    }
  }

  stream(origin: Origin = 'written'): RedactingStream {
    const stages = this.#passes[origin].map((pass) => ({ pass, stream: new MaskingStream(pass) }));
    return {
      push: (chunk) => stages.reduce((text, { stream }) => stream.push(text), chunk),
      release: () => stages.reduce((text, { pass, stream }) => stream.push(text) + stream.release(pass.isHarmless), ''),
      flush: () => stages.reduce((text, { stream }) => stream.end(text), ''),
    };
  }

  #remember(secret: string): void {
    this.maskedCount++;
    if (!isDistinctive(secret)) return;
    if (!this.#remembered.delete(secret)) {
      this.#ofOutput.add(spellings(secret));
      this.#fingerprint(secret);
    }
    this.#remembered.add(secret);
    if (this.#remembered.size <= MAX_REMEMBERED) return;
    this.#remembered = new Set([...this.#remembered].slice(MAX_REMEMBERED / 2));
    this.#ofOutput.replace([...this.#remembered].flatMap(spellings));
  }

  #fingerprint(secret: string): void {
    const areNew = [...new Set(spellings(secret))].map((spelling) => this.#fingerprints?.keep(spelling));
    if (areNew.includes(true)) this.onNewSecret?.(secret);
  }

  #copy(value: unknown, key: string, origin: Origin): unknown {
    if (typeof value === 'string') {
      if (origin === 'written') return this.text(value);
      // A key such as `Cookie` may be all that marks its value as a secret.
      const label = `${key}: `;
      const masked = this.text(label + value, origin);
      return masked.startsWith(label) ? masked.slice(label.length) : this.text(value, origin);
    }
    if (Array.isArray(value)) return value.map((item) => this.#copy(item, key, origin));
    if (typeof value !== 'object' || value === null || value instanceof Date || ArrayBuffer.isView(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => [this.text(name), this.#copy(item, name, origin)]),
    );
  }
}
