import { hash, randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { HEAD, headAt } from './known-values.ts';
import type { Found, Shape } from './pattern.ts';

/** When there are more, the older half is forgotten. */
const MAX_KEPT = 20_000;
/** A stream holds back whatever may still become a secret, which for a longer one could be whole paragraphs. */
const MAX_SPACED_LENGTH = 64;
const LINE = /^(\d+) (\d+) (\d+) ([01]) ([0-9a-f]{12})$/;

interface Fingerprint {
  length: number;
  /** Spares most digests. */
  checksum: number;
  isSpaced: boolean;
  digest: string;
}

const checksumAt = (text: string, at: number, length: number): number =>
  (text.charCodeAt(at + (length >> 1)) * 31 + text.charCodeAt(at + length - 1)) & 0xff;

/**
 * Finds the secrets that were met before this start. An agent remembers them, so Belay must know them again,
 * and may not store them. The file holds a salt, and for each secret a hint of its letters and a short digest.
 */
export class Fingerprints implements Shape {
  readonly #path: string;
  readonly #salt: string;
  /** Oldest first. */
  #lines: Set<string>;
  #unsaved: string[] = [];
  #isFileWhole: boolean;
  readonly #byHead = new Map<number, Fingerprint[]>();
  readonly #isHead = new Uint8Array(0x10000);
  #longest = 0;

  constructor(path: string) {
    const text = existsSync(path) ? readFileSync(path, 'utf8') : '';
    const [salt, ...lines] = text.split('\n');
    this.#path = path;
    this.#salt = salt || randomBytes(16).toString('hex');
    this.#isFileWhole = Boolean(salt) && text.endsWith('\n');
    this.#lines = new Set(lines.filter((line) => LINE.test(line)));
    for (const line of this.#lines) {
      const [head = 0, length = 0, checksum = 0, spaced] = line.split(' ').map(Number);
      const others = this.#byHead.get(head) ?? [];
      others.push({ length, checksum, isSpaced: spaced === 1, digest: line.slice(-12) });
      this.#byHead.set(head, others);
      this.#isHead[head] = 1;
      this.#longest = Math.max(this.#longest, length);
    }
    // One secret may begin with another.
    for (const each of this.#byHead.values()) each.sort((a, b) => b.length - a.length);
  }

  /** For the next start. Returns whether the secret is new. */
  keep(secret: string): boolean {
    const isSpaced = /\s/.test(secret);
    if (isSpaced && secret.length > MAX_SPACED_LENGTH) return false;
    const { length } = secret;
    const line = [headAt(secret, 0), length, checksumAt(secret, 0, length), +isSpaced, this.#digest(secret)].join(' ');
    if (this.#lines.has(line)) return false;
    this.#lines.add(line);
    if (this.#unsaved.push(line) === 1) queueMicrotask(() => this.#save());
    return true;
  }

  find(text: string, from: number): Found | null {
    if (this.#longest === 0) return null;
    for (let at = from; at + HEAD <= text.length; at++) {
      const head = headAt(text, at);
      if (!this.#isHead[head]) continue;
      for (const { length, checksum, digest } of this.#byHead.get(head) ?? []) {
        const end = at + length;
        const mayBeIt = end <= text.length && checksumAt(text, at, length) === checksum;
        if (mayBeIt && this.#digest(text.slice(at, end)) === digest) return { index: at, start: at, end };
      }
    }
    return null;
  }

  undecidedFrom(text: string, from: number): number {
    for (let at = Math.max(from, text.length - this.#longest + 1); at < text.length; at++) {
      const left = text.length - at;
      const isOneWord = (): boolean => !/\s/.test(text.slice(at));
      const mayBegin =
        left < HEAD
          ? isOneWord()
          : this.#byHead.get(headAt(text, at))?.some((each) => each.length > left && (each.isSpaced || isOneWord()));
      if (mayBegin) return at;
    }
    return text.length;
  }

  #digest(secret: string): string {
    return hash('sha256', this.#salt + secret).slice(0, 12);
  }

  #save(): void {
    const added = this.#unsaved.splice(0);
    if (this.#lines.size > MAX_KEPT) {
      this.#lines = new Set([...this.#lines].slice(-MAX_KEPT / 2));
      this.#isFileWhole = false;
    }
    try {
      if (this.#isFileWhole) appendFileSync(this.#path, `${added.join('\n')}\n`, { mode: 0o600 });
      else writeFileAtomic.sync(this.#path, [this.#salt, ...this.#lines, ''].join('\n'), { mode: 0o600, fsync: false });
      this.#isFileWhole = true;
    } catch {
      // The databases report a full disk. All is written with the next secret.
      this.#isFileWhole = false;
    }
  }
}
