import { MaskingStream } from './masking-stream.ts';
import { literal, type Shape } from './pattern.ts';
import { secretValues } from './secret-values.ts';
import { SHAPES } from './shapes.ts';

/** However a text is cut into chunks, the joined output is what `Redactor.text` makes of the whole. */
export interface RedactingStream {
  push(chunk: string): string;
  /** Ends the text and returns what was held back. What is pushed next is a new text. */
  flush(): string;
}

/** Masks whatever looks like a credential. */
export function redactSecrets(text: string): string {
  return new MaskingStream(SHAPES).end(text);
}

/** Masks whatever looks like a credential, and the values of an environment's secret variables. */
export class Redactor {
  readonly #known: Shape[];

  constructor(env: Record<string, string>) {
    this.#known = secretValues(env).map(literal);
  }

  text(text: string): string {
    // Known values go first: a shape might mask only the part of one that fits its alphabet.
    return redactSecrets(new MaskingStream(this.#known).end(text));
  }

  /** A copy of JSON-like data with every string and key masked. */
  value<T>(value: T): T {
    return this.#copy(value, '') as T;
  }

  stream(): RedactingStream {
    const [known, shapes] = [new MaskingStream(this.#known), new MaskingStream(SHAPES)];
    return { push: (chunk) => shapes.push(known.push(chunk)), flush: () => shapes.end(known.end('')) };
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
