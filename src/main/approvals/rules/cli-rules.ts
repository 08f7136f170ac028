import type { RuleDraft, RuleImport, RuleMatch } from '../../../shared/rule.ts';
import { LAUNCHERS, programName } from './programs.ts';
import { readForAnyShell } from './shell.ts';
import { resembles } from './shell-search.ts';
import { TAKES_OPERANDS } from './task-prefixes.ts';
import { validateDraft } from './validate.ts';

/** An entry in the lists that the user keeps for a CLI. */
export interface CliRule {
  /** As the CLI has it. */
  text: string;
  effect: 'allow' | 'ask' | 'deny';
  /** A string says why Belay has no rule that means the same. */
  match: RuleMatch | string;
}

/** What the agent CLIs' own settings say, on this computer. */
export interface CliSettings {
  /** Patterns for the files that any of them hides in a folder. `undefined` if that cannot be told. */
  hiddenFiles(cwd: string, runId: number): Promise<string[] | undefined>;
  /** The user's own, never a project's. */
  rules(): Promise<{ cli: string; rules: CliRule[] }[]>;
}

/** Subcommands that run whatever follows them. */
const RUNS_ANYTHING = /^(?:exec|x|dlx|eval|node|tool)$/;
/** Tools that do the same after `run`, where others run one of the project's scripts. */
const RUN_ANYTHING = /^(?:uv|poetry|pipenv|pipx|conda|docker|podman|deno|go)$/;

/**
 * Turns a CLI's rules into Belay's. Denials are imported too, so that nothing is allowed here that the CLI forbids. No
 * imported rule lets a command leave a sandbox.
 */
export function planImport(cli: string, rules: CliRule[], has: (draft: RuleDraft) => boolean): RuleImport[] {
  const questions = rules.filter(({ effect }) => effect === 'ask');
  const unreadable = rules.filter(({ effect, match }) => effect === 'deny' && typeof match === 'string');
  return rules.flatMap(({ text, effect, match }): RuleImport[] => {
    if (effect === 'ask') return [];
    if (typeof match === 'string') return [{ cli, text, skipped: match }];
    const draft: RuleDraft = { effect, match, scope: { kind: 'everywhere' }, expiresAt: null, label: `From ${cli}` };
    const skipped =
      (effect === 'allow' && (whyTooWide(match) ?? whyNarrowed(match, [...questions, ...unreadable]))) ||
      validateDraft(draft) ||
      (has(draft) && 'Belay has it already.');
    return [skipped ? { cli, text, skipped } : { cli, text, draft }];
  });
}

function wordsOf(match: RuleMatch | string): string[] {
  if (typeof match === 'string' || (match.kind !== 'prefix' && match.kind !== 'exact')) return [];
  return readForAnyShell(match.kind === 'prefix' ? match.prefix : match.command, process.platform)?.words ?? [];
}

function whyTooWide(match: RuleMatch): string | undefined {
  const [first, ...rest] = match.kind === 'prefix' ? wordsOf(match) : [];
  if (first === undefined) return undefined;
  const program = programName(first);
  const [subcommand, ...more] = rest.filter((word) => !word.startsWith('-'));
  const isOpen =
    subcommand === undefined
      ? LAUNCHERS.has(program) || TAKES_OPERANDS.test(program) || /^(?:find|fd|docker|podman)$/.test(program)
      : more.length === 0 && (RUNS_ANYTHING.test(subcommand) || (subcommand === 'run' && RUN_ANYTHING.test(program)));
  return isOpen ? 'It would let an agent run, change or send anything.' : undefined;
}

/** Belay has no rule that says "ask", so an allowance with such an exception stays behind. */
function whyNarrowed(match: RuleMatch, exceptions: CliRule[]): string | undefined {
  const words = wordsOf(match);
  const exception = exceptions.find(({ text, match: other }) => {
    if (typeof other === 'string') return words.length > 0 && text.includes(`(${words[0]} `);
    if (other.kind === 'mcp' && match.kind === 'mcp')
      return other.server === match.server && (!other.tool || !match.tool || other.tool === match.tool);
    const theirs = wordsOf(other);
    if (words.length === 0 || theirs.length === 0) return JSON.stringify(other) === JSON.stringify(match);
    return resembles(words, theirs) || (match.kind === 'prefix' && resembles(theirs, words));
  });
  return exception && `It has an exception that Belay cannot keep: ${exception.text}`;
}
