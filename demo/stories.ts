import type { Project } from './projects.ts';

export interface Story {
  provider: 'codex' | 'claude';
  project: Project;
  prompt: string;
  readOnly?: boolean;
  /** One for each reply of the model, in the script language of `test/support/models`. */
  steps: string[];
  /** How long the model seems to think after each tool call. */
  pauseSec?: number;
}

const tool = (name: string, input: object) => `tool: ${name} ${JSON.stringify(input)}`;
const read = (path: string) => tool('Read', { file_path: path });

function answered(provider: Story['provider'], project: Project, prompt: string, answer: string): Story {
  return { provider, project, prompt, readOnly: true, steps: [`say: ${answer}`] };
}

/** Finished before the window opens, for History. */
export const PAST: Story[] = [
  answered(
    'codex',
    'shop-api',
    'Is the rate limiter per user or per address?',
    'Per user: `keyOf` in src/limiter.js returns the user id. A request with no user would throw.',
  ),
  answered(
    'claude',
    'payments',
    'Why was a refund one cent too high?',
    'A partial refund rounds each line before summing, so three lines of 0.335 give 102 cents and not 101.',
  ),
  answered(
    'codex',
    'payments',
    'Can a retry charge a customer twice?',
    'No. The order id is the idempotency key, so the gateway ignores a second charge. A refund has no such key.',
  ),
  answered(
    'claude',
    'docs-site',
    'Which pages name a Node version?',
    'Only docs/install.md. It says Node 18, while package.json asks for Node 24.',
  ),
];

export const LIVE: Story[] = [
  {
    provider: 'codex',
    project: 'shop-api',
    prompt: 'Test cart expiry\nNothing covers a cart that is past its deadline. Add a test and run it.',
    steps: [
      `write: test/late.test.js import assert from 'node:assert';
import test from 'node:test';
import { hasExpired } from '../src/expiry.js';

test('a late cart has expired', () => {
  assert(hasExpired({ expiresAt: 5 }, 6));
});`,
      'escalate: node --test',
      'say: I added test/late.test.js and ran the tests. The Changes tab has the diff.',
    ],
  },
  {
    provider: 'claude',
    project: 'payments',
    prompt: 'Review the payment code',
    readOnly: true,
    pauseSec: 8,
    steps: [
      `say: I will go through src one file at a time.\n${read('src/charge.js')}`,
      `say: Charging is sound: the order id keeps it from happening twice.\n${read('src/refund.js')}`,
      `say: A refund rounds each line before summing, so it can be a cent too high.\n${read('src/retry.js')}`,
      `say: A retry has no limit and no delay, so an outage becomes a flood.\n${read('src/webhook.js')}`,
      `say: The webhook never checks a signature, so anyone can write to the ledger.\n${read('src/ledger.js')}`,
      'say: The ledger is fine. Fix the webhook first, then the retry, then the rounding.',
    ],
  },
  {
    provider: 'claude',
    project: 'docs-site',
    prompt: 'Update the install page\nIt still says Node 18.',
    steps: [
      read('docs/install.md'),
      read('package.json'),
      `say: package.json asks for Node 24, so the page is out of date.
${tool('Edit', { file_path: 'docs/install.md', old_string: 'Node 18', new_string: 'Node 24' })}`,
      'say: The install page now asks for Node 24.',
    ],
  },
  {
    provider: 'claude',
    project: 'shop-api',
    prompt: 'How does a cart expire?',
    readOnly: true,
    steps: [
      `think: The check should be near the cart code.\n${read('src/expiry.js')}`,
      'say: Lazily: hasExpired compares the time with cart.expiresAt when it is called, and nothing runs in the background. You can message me below.',
    ],
  },
];
