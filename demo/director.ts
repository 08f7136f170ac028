import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { FINDINGS_FORMAT } from '../src/shared/findings.ts';
import type { Turn } from '../test/support/models/director.ts';
import { SCRIPTS, type Script } from './stories.ts';

/** How the CLIs tell their models of a denial. */
const DENIAL = /denied|declined|rejected|canceled by the user/i;
const OWN_SCRIPT = /^(run|write): *\S.*$/m;
const NEWS = /\[From Belay\] (.+?\.) /;
const TESTING = /\btests?\b/i;
const CHANGING = /\b(add|build|change|create|edit|fix|implement|make|refactor|remove|rename|update|write)\b/i;

const HINT = 'Ask me to run the tests or to change something, or type "run: ls", and you will see a real tool call.';

const inBrief = (text: string): string =>
  text
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/(?<=^.{80}).+/u, '…');

/** For whatever a person types. It never claims to have understood. */
function improvise({ prompt, results }: Turn): string {
  if (results.length > 0) return `say: That call was real, and its result is above. My script ends here. ${HINT}`;
  if (prompt.includes(FINDINGS_FORMAT)) return 'say: I was given the diff, but a scripted model cannot judge it.';
  const news = NEWS.exec(prompt)?.[1];
  if (news) return `say: Belay has told me: "${news}" ${HINT}`;
  const own = OWN_SCRIPT.exec(prompt)?.[0];
  if (own) return own;
  if (CHANGING.test(prompt)) return `write: todo-${randomBytes(2).toString('hex')}.md - [ ] ${inBrief(prompt)}`;
  if (TESTING.test(prompt)) return 'run: node --test';
  return `say: I am a scripted model, so I cannot really answer "${inBrief(prompt)}". ${HINT}`;
}

/** A reviewer's prompt quotes the author's, so only its opening counts. */
function scriptFor(prompt: string): Script | undefined {
  const [opening = ''] = prompt.split(FINDINGS_FORMAT);
  return SCRIPTS.find((script) => opening.includes(script.prompt));
}

export async function direct(turn: Turn): Promise<string> {
  const { prompt, results } = turn;
  if (DENIAL.test(results.at(-1) ?? '')) return 'say: That was not allowed, so I have stopped here.';
  const script = scriptFor(prompt);
  const step = script?.steps[results.length];
  if (!step) return improvise(turn);
  if (results.length > 0) await sleep((script.pauseSec ?? 0) * 1000, null, { ref: false });
  return step;
}
