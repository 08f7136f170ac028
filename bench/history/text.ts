const VOCABULARY = 67_000;
/** Each word has a share of these that follows Zipf's law. */
const TICKETS = 2 ** 21;
const COMMONEST =
  'the to of and a in is const return for that if it this with import from file function error not test type string';
const SYLLABLES = [...'bcdfghklmnprstvw'].flatMap((first) =>
  ['a', 'e', 'i', 'o', 'u', 'en', 'er'].map((rest) => first + rest),
);
const PROSE_GAPS = [...Array<string>(12).fill(' '), ', ', '. '];
const CODE_GAPS = [' ', ' ', ' ', '.', '(', ', ', ' = ', ': "', '" ', '/', '_', ');\n    ', ' {\n      ', ';\n  '];

/** Seeded text with a vocabulary like that of real conversations: few words are common, and most are rare. */
export class Text {
  readonly #tickets: string[] = [];
  readonly #noise: string;
  #seed: number;

  constructor(seed: number) {
    this.#seed = seed;
    const words = new Set(COMMONEST.split(' '));
    while (words.size < VOCABULARY) {
      words.add(Array.from({ length: 2 + this.below(words.size < 2000 ? 2 : 3) }, () => this.pick(SYLLABLES)).join(''));
    }
    const harmonic = Math.log(VOCABULARY) + 0.5772;
    for (const [index, word] of [...words].entries()) {
      for (let share = Math.round(TICKETS / harmonic / (index + 1)); share > 0; share--) this.#tickets.push(word);
    }
    this.#noise = Buffer.from(Uint8Array.from({ length: 2 ** 20 }, () => this.below(256))).toString('base64');
  }

  /** Xorshift. */
  below(limit: number) {
    this.#seed ^= this.#seed << 13;
    this.#seed ^= this.#seed >>> 17;
    this.#seed ^= this.#seed << 5;
    return Math.floor(((this.#seed >>> 0) / 2 ** 32) * limit);
  }

  pick<Item>(items: Item[]) {
    return items[this.below(items.length)] as Item;
  }

  /** Around `mean`: mostly less, and now and then many times more. */
  size(mean: number) {
    return Math.ceil((mean / 2) * Math.log((this.below(1e6) + 1) / 1e6) ** 2) + 8;
  }

  word() {
    return this.pick(this.#tickets);
  }

  /** One in twenty is Chinese. */
  prose(chars: number) {
    if (this.below(20) > 0) return this.#join(chars, PROSE_GAPS);
    const character = () => String.fromCharCode(0x4e00 + Math.floor(3500 ** (this.below(1000) / 1000)));
    return Array.from({ length: Math.ceil(chars / 3) }, (_, index) => (index % 15 === 14 ? '，' : character())).join(
      '',
    );
  }

  /** With a hash, so that the vocabulary never stops growing. */
  code(chars: number) {
    return `${this.hex()} ${this.#join(chars, CODE_GAPS)}`;
  }

  hex() {
    return (this.below(2 ** 32) + 2 ** 32).toString(16).slice(1);
  }

  uuid() {
    return (this.hex() + this.hex() + this.hex() + this.hex()).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  }

  /** Like a signature, encrypted reasoning or an image. */
  base64(chars: number) {
    const start = this.below(this.#noise.length / 2);
    return this.#noise.slice(start, start + chars).padEnd(chars, this.#noise);
  }

  #join(chars: number, gaps: string[]) {
    let text = '';
    while (text.length < chars) text += this.word() + this.pick(gaps);
    return text;
  }
}
