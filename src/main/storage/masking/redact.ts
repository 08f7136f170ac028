import { MaskingStream, maskWhole } from './masking-stream.ts';
import { literal, type Shape } from './pattern.ts';
import { secretValues } from './secret-values.ts';
import { SHAPES } from './shapes.ts';

/** So little of a secret gives nothing away. */
const FEW_CHARACTERS = /^.{0,3}$/;
/** Of a shape, a plain word is only its label or its public prefix. */
const LAST_WORD = /^(?:.{0,3}|[A-Za-z][a-z]{1,12}:? ?)$/;

/** However a text is cut into chunks, the joined output is what `Redactor.text` makes of the whole. */
export interface RedactingStream {
  push(chunk: string): string;
  /** For a text that has paused: returns its last letters if they were held back. These can no longer be masked. */
  release(): string;
  /** Ends the text and returns what was held back. What is pushed next is a new text. */
  flush(): string;
}

/** Masks whatever looks like a credential. */
export function redactSecrets(text: string): string {
  return maskWhole(SHAPES, text);
}

/** Masks whatever looks like a credential, and the values of an environment's secret variables. */
export class Redactor {
  readonly #sources = new Set<string[]>();
  #known: Shape[] = [];

  constructor(env: Record<string, string>) {
    this.alsoMask(env);
  }

  /** Masks the secrets of these variables too, until the result is called. */
  alsoMask(env: Record<string, string>): () => void {
    const secrets = secretValues(env);
    this.#sources.add(secrets);
    this.#gather();
    return () => {
      if (this.#sources.delete(secrets)) this.#gather();
    };
  }

  text(text: string): string {
    // Known values go first: a shape might mask only the part of one that fits its alphabet.
    return redactSecrets(maskWhole(this.#known, text));
  }

  /** A copy of JSON-like data with every string and key masked. */
  value<T>(value: T): T {
    return this.#copy(value, '') as T;
  }

  stream(): RedactingStream {
    const [known, shapes] = [new MaskingStream(this.#known), new MaskingStream(SHAPES)];
    return {
      push: (chunk) => shapes.push(known.push(chunk)),
      release: () => shapes.push(known.release(FEW_CHARACTERS)) + shapes.release(LAST_WORD),
      flush: () => shapes.end(known.end('')),
    };
  }

  /** The longest goes first, in case one secret holds another. */
  #gather(): void {
    const secrets = [...this.#sources].flat();
    this.#known = secrets.sort((a, b) => b.length - a.length).map(literal);
  }

  #copy(value: unknown, key: string): unknown {
    if (typeof value === 'string') {
      // A key such as `Cookie` may be all that marks its value as a secret.
      const label = `${key}: `;
      const masked = this.text(label + value);
      return masked.startsWith(label) ? masked.slice(label.length) : this.text(value);
    }
    if (Array.isArray(value)) return value.map((item) => this.#copy(item, key));
    if (typeof value !== 'object' || value === null || value instanceof Date || ArrayBuffer.isView(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [this.text(name), this.#copy(item, name)]));
  }
}
