import { dirname } from 'node:path';
import type { ApprovalRequest, FileChange } from '../../../shared/approval.ts';
import { projectFolder } from '../../../shared/changes.ts';
import { type RuleDraft, RuleMatch } from '../../../shared/rule.ts';
import { isInside } from '../../machines/paths/folders.ts';
import { realPath } from '../../machines/paths/real-paths.ts';
import type { RuleContext } from './context.ts';
import { judge } from './match.ts';
import { pathsOf } from './match-edit.ts';
import { readingCommandOf } from './reading-commands.ts';
import { readCommand } from './shell.ts';

const NAME = String.raw`\w[\w:.-]*`;
const CHECKER = 'pytest|vitest|jest|mocha|rspec|phpunit|tsc|eslint|biome|prettier|ruff|mypy|pyright|black|playwright';
/** Such a word says nothing yet about what will run, or leads to anything at all. */
const OPEN_ENDED = '(?!(?:run|run-script|exec|x|dlx|eval|node|config|explore|workspaces?|tool)(?: |$))';
/** Many of Git's other commands take a program to run, as `git grep -O` and `git fetch --upload-pack` do. */
const GIT_TASK = 'add|commit|checkout|switch|restore|reset|stash|branch|tag|merge|cherry-pick|revert|mv|rm';

/** A prefix is offered only where its words are known to name one task. Any other can be written by hand. */
const TASKS = [
  `(?:npx|bunx|(?:npm|pnpm|yarn|bundle) exec|(?:uv|poetry|pipenv) run|python3? -m) (?:${CHECKER}|unittest)`,
  `(?:npm|pnpm|yarn|bun) run ${NAME}`,
  `(?:gh|docker compose) ${NAME} (?:list|view|status|diff|checks)`,
  `git (?:${GIT_TASK})`,
  `(?:npm|pnpm|yarn|cargo|go|dotnet|swift|mix|make|just|mvn|gradle|\\./gradlew|\\./mvnw) ${OPEN_ENDED}${NAME}`,
  '(?:bun|deno|flutter|dart) (?:test|lint|fmt|check|analyze)',
  '(?:docker|podman|kubectl) (?:ps|images|logs|get|describe)',
  CHECKER,
].map((task) => new RegExp(`^(?:${task})(?= |$)`));

/** What "Always allow…" can offer for a request, the narrowest first. Each covers it in any scope. */
export function offersFor(request: ApprovalRequest, context: RuleContext): RuleMatch[] {
  const covers = (match: RuleMatch): boolean => {
    const draft: RuleDraft = { effect: 'allow', match, scope: { kind: 'run', runId: context.runId }, expiresAt: null };
    return RuleMatch.safeParse(match).success && judge([draft], request, context) !== null;
  };
  if (request.kind === 'command') return commandOffers(request.command, context.platform).filter(covers);
  return request.kind === 'edit' && !context.target ? editOffers(request.changes, context).filter(covers) : [];
}

function commandOffers(source: string, platform: NodeJS.Platform): RuleMatch[] {
  const command = readCommand(source, platform);
  // Saving a rule trims its text, which would make it another command.
  if (!command || command.text !== command.text.trim()) return [];
  const exact: RuleMatch = { kind: 'exact', command: command.text };
  const words = command.words ?? [];
  const reading = readingCommandOf(words);
  if (reading) return [exact, { kind: 'prefix', prefix: reading, readOnly: true }];
  const prefix = TASKS.map((task) => task.exec(words.join(' '))?.[0]).find(Boolean);
  return prefix ? [exact, { kind: 'prefix', prefix }] : [exact];
}

function editOffers(changes: FileChange[], context: RuleContext): RuleMatch[] {
  const paths = pathsOf(changes).flatMap((path) => realPath(path) ?? []);
  let common = dirname(paths[0] ?? context.cwd);
  while (common !== dirname(common) && !paths.every((path) => isInside(path, common))) common = dirname(common);
  const home = realPath(context.home) ?? context.home;
  // Named as in the project, so that the rule outlasts a worktree.
  return [...new Set([common, realPath(context.cwd) ?? common])]
    .map((cwd) => projectFolder({ cwd, worktree: context.worktree }))
    .filter((folder) => folder !== dirname(folder) && !isInside(home, folder))
    .map((folder) => ({ kind: 'edits', folder }));
}
