import { z } from 'zod';

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a set of names and values',
  record: 'a set of names and values',
};

const quoted = (values: readonly unknown[]): string[] => values.map((value) => JSON.stringify(value));
const OR = new Intl.ListFormat('en', { type: 'disjunction' });

function limit(origin: string, bound: string, figure: number | bigint): string {
  const amount = `${bound} ${figure.toLocaleString('en')}`;
  if (origin === 'string') return `must have ${amount} characters`;
  return origin === 'array' ? `must have ${amount} entries` : `must be ${amount}`;
}

/** What is wrong with a value, to follow its name. A schema's own message, which begins with a capital, comes first. */
function predicate(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined ? 'is missing' : `must be ${KINDS[issue.expected] ?? 'of another kind'}`;
    case 'too_small':
      if (issue.origin !== 'number' && issue.minimum === 1) return 'is empty';
      return limit(issue.origin, issue.inclusive === false ? 'more than' : 'at least', issue.minimum);
    case 'too_big':
      return limit(issue.origin, issue.inclusive === false ? 'less than' : 'at most', issue.maximum);
    case 'invalid_value':
      return `must be ${OR.format(quoted(issue.values))}`;
    case 'invalid_format':
      return issue.format === 'url' ? 'must be a web address' : 'is not in the right form';
    case 'unrecognized_keys':
      return `cannot have ${OR.format(quoted(issue.keys))}`;
    case 'invalid_key':
      return issue.issues[0]?.message ?? 'is not a valid name';
    default:
      return 'is not valid';
  }
}

type Naming = (path: PropertyKey[]) => string;

/** For those who wrote the keys themselves, in a file or a tool call. */
export const byKey =
  (whole: string): Naming =>
  (path) =>
    z.core.toDotPath(path) || whole;

const FIELD_WORDS: Record<string, string> = {
  cwd: 'folder',
  addDirs: 'extra folder',
  attachments: 'attachment',
  timeoutSec: 'time limit',
  maxTokens: 'token budget',
  maxAttempts: 'number of attempts',
  url: 'address',
};

/** For a person at a form or the command line, who never saw the keys. */
export function keyInWords(key: string): string {
  const words = Object.hasOwn(FIELD_WORDS, key) ? FIELD_WORDS[key] : undefined;
  return words ?? key.replace(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
}

const inWords: Naming = (path) => `The ${keyInWords(path.findLast((part) => typeof part === 'string') ?? 'request')}`;

/** Gives the value, or a sentence with no full stop for each thing that is wrong. */
export function checkInput<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  nameOf: Naming,
): { value: z.output<Schema> } | { problems: string[] } {
  const result = schema.safeParse(input, { error: predicate });
  if (result.success) return { value: result.data };
  const sentences = result.error.issues.map(({ path, message }) => {
    const name = nameOf(path);
    if (message.startsWith(`${name} `)) return message;
    return /^[a-z]/.test(message) ? `${name} ${message}` : `${name} is not valid. ${message}`;
  });
  return { problems: [...new Set(sentences)].map((sentence) => sentence.replace(/\.$/, '')) };
}

export function parseOrExplain<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  nameOf: Naming = inWords,
): z.output<Schema> {
  const checked = checkInput(schema, input, nameOf);
  if ('problems' in checked) throw new Error(`${checked.problems.join('. ')}.`);
  return checked.value;
}
