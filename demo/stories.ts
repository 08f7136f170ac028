import type { Project } from './projects.ts';

export interface Script {
  /** The model plays the script when a message holds these words. */
  prompt: string;
  /** One for each reply of the model, in the script language of `test/support/models`. */
  steps: string[];
  /** How long the model seems to think after each tool call. */
  pauseSec?: number;
}

export interface Story extends Script {
  provider: 'codex' | 'claude' | 'gemini';
  project: Project;
  /** More arguments of `run_agent`. */
  options?: object;
}

const READ_ONLY = { sandbox: 'read-only' };

const tool = (name: string, input: object) => `tool: ${name} ${JSON.stringify(input)}`;
const read = (path: string) => tool('Read', { file_path: path });
const edit = (path: string, from: string, to: string) =>
  tool('Edit', { file_path: path, old_string: from, new_string: to });

function answered(provider: Story['provider'], project: Project, prompt: string, answer: string): Story {
  return { provider, project, prompt, options: READ_ONLY, steps: [`say: ${answer}`] };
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

/** Writes, tests and commits unasked. Only the push, which leaves the sandbox, needs a person. */
export const SANDBOXED: Story = {
  provider: 'codex',
  project: 'shop-api',
  prompt: 'Test cart expiry\nNothing covers a cart that is past its deadline. Add a test, and push it.',
  options: { isolation: 'worktree' },
  steps: [
    `write: test/late.test.js import assert from 'node:assert';
import test from 'node:test';
import { hasExpired } from '../src/expiry.js';

test('a late cart has expired', () => {
  assert(hasExpired({ expiresAt: 5 }, 6));
});`,
    'run: node --test',
    'run: git add test && git commit -m "Test a late cart"',
    'escalate: git push origin HEAD:late-cart',
    'say: I added test/late.test.js, ran the tests, and pushed the commit as late-cart.',
  ],
};

export const ASKING: Story = {
  provider: 'claude',
  project: 'docs-site',
  prompt: 'Update the install page\nIt still says Node 18.',
  steps: [
    read('docs/install.md'),
    read('package.json'),
    `say: package.json asks for Node 24, so the page is out of date.\n${edit('docs/install.md', 'Node 18', 'Node 24')}`,
    'say: The install page now asks for Node 24.',
  ],
};

/** Its first fix has a real fault, which the project's tests find. */
export const CHECKED: Story = {
  provider: 'claude',
  project: 'payments',
  prompt: 'Fix the refund rounding\nA partial refund can be one cent too high.',
  options: { isolation: 'worktree', check: true },
  steps: [
    read('src/refund.js'),
    edit(
      'src/refund.js',
      'return lines.reduce((sum, line) => sum + Math.round(line * 100), 0);',
      'const euros = lines.reduce((sum, line) => sum + line, 0);\n  return Math.round(euros * 100);',
    ),
    'say: A refund is now summed first and rounded once.',
  ],
};

/** The prompt is the name of the test that fails, which comes back in the check's output. */
const SECOND_ATTEMPT: Script = {
  prompt: 'so does half a cent of one line',
  steps: [
    `say: In floating point, 1.005 × 100 is just under 100.5, so it rounds down.\n${edit(
      'src/refund.js',
      'return Math.round(euros * 100);',
      '// Without toFixed, 1.005 euros would be 100.49999999999999 cents.\n  const cents = Number((euros * 100).toFixed(6));\n  return Math.round(cents);',
    )}`,
    'say: A refund is now summed, cleared of floating-point error, and **rounded once**.',
  ],
};

/** Of CHECKED, once it has passed. */
export const REVIEW: Story = {
  provider: 'gemini',
  project: 'payments',
  prompt: 'Review the refund fix',
  steps: [
    'say: - src/refund.js:3: A negative line is summed like any other, so a refund can become a charge. Refuse lines below zero.',
  ],
};

/** Played if the person sends the finding to the author. */
const AFTER_REVIEW: Script = {
  prompt: 'Refuse lines below zero.',
  steps: [
    edit(
      'src/refund.js',
      'const euros',
      "if (lines.some((line) => line < 0)) throw new RangeError('A line is negative');\n  const euros",
    ),
    'say: A negative line is now refused.',
  ],
};

export const STEERED: Story = {
  provider: 'codex',
  project: 'payments',
  prompt: 'Audit the payment code',
  options: READ_ONLY,
  pauseSec: 5,
  steps: [
    ...['charge', 'ledger', 'refund', 'retry', 'webhook'].map((name) => `run: cat src/${name}.js`),
    'say: Fix the webhook first, which checks no signature, and then the retry, which has no limit.',
  ],
};

/** Sent into the running turn of STEERED. */
export const STEERING: Script = {
  prompt: 'Only the webhook matters today. Who can call it?',
  pauseSec: 10,
  steps: [
    'run: cat src/webhook.js',
    'run: grep -ci signature src/webhook.js src/ledger.js package.json || true',
    'say: Anyone can: nothing checks a signature, so any request is written to the ledger. I left the other files, as you asked.',
  ],
};

/** Deletes too much, with a shell command, and is undone. */
export const UNDONE: Story = {
  provider: 'claude',
  project: 'shop-api',
  prompt: 'Remove the dead code',
  steps: [
    'run: grep -rl limiter.js src test || echo "No imports"',
    'say: Nothing imports the rate limiter.\nrun: rm src/limiter.js',
    'say: I deleted src/limiter.js.',
  ],
};

export const SCRIPTS: Script[] = [
  ...PAST,
  SANDBOXED,
  ASKING,
  CHECKED,
  SECOND_ATTEMPT,
  REVIEW,
  AFTER_REVIEW,
  STEERED,
  STEERING,
  UNDONE,
];
