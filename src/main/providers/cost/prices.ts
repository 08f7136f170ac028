import table from './prices.json' with { type: 'json' };

/** A list price, in US dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
  cacheRead: number;
  /** Absent where writing to the cache costs what other input does. */
  cacheWrite?: number;
  /** A call with more input tokens than `above` pays these multiples for all its input and output. */
  long?: { above: number; input: number; output: number };
  /** The multiple that fast mode costs. */
  fast?: number;
}

export const PRICES: ReadonlyMap<string, Price> = new Map(Object.entries(table));

const SUFFIX = /-(\d{8}|\d{4}-\d\d-\d\d|v\d+|latest|preview|customtools|thinking|minimal|low|medium|x?high)$/;
const VERSION = /-(\d+)(?:[.-](\d+))?/;

/** Without what CLIs and resellers add: `us.anthropic.claude-opus-4-5-20251101-v1:0`, `Gemini 3.1 Pro (High)`. */
export function plainModelName(model: string): string {
  let name = (model.toLowerCase().split('/').at(-1) ?? '')
    .replace(/^(\w+\.)?anthropic\./, '')
    .replace(/\s*[[(@:].*/, '')
    .replaceAll(' ', '-');
  while (SUFFIX.test(name)) name = name.replace(SUFFIX, '');
  return name.startsWith('claude-') ? name.replaceAll('.', '-') : name;
}

function parse(name: string): { family: string; version: number } {
  const [, major = '0', minor = '0'] = VERSION.exec(name) ?? [];
  return { family: name.replace(VERSION, ''), version: Number(major) * 1000 + Number(minor) };
}

const NEWEST_FIRST = [...PRICES]
  .map(([name, price]) => ({ ...parse(name), price }))
  .sort((a, b) => b.version - a.version);

export function isListed(model: string): boolean {
  return PRICES.has(plainModelName(model));
}

/** Models come out faster than Belay does, so a version that is not listed takes the price of the one before it. */
export function priceOf(model: string): Price | undefined {
  const name = plainModelName(model);
  const { family, version } = parse(name);
  return PRICES.get(name) ?? NEWEST_FIRST.find((each) => each.family === family && each.version <= version)?.price;
}
