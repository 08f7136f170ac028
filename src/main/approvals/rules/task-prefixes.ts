import { LAUNCHERS, programName } from './programs.ts';

// A prefix is offered only where its words are known to name one task. Any other can be written by hand.

const NAME = String.raw`\w[\w:.-]*`;
const CHECKER = `pytest|vitest|jest|mocha|rspec|phpunit|tsc|eslint|biome|prettier|ruff|mypy|pyright|black|isort|flake8|playwright|gofmt|golangci-lint|rubocop|shellcheck|markdownlint`;
/** Such a word says nothing yet about what will run, or leads to anything at all. */
const OPEN_ENDED = '(?!(?:run|run-script|exec|x|dlx|eval|node|config|explore|workspaces?|tool|env|publish)(?: |$))';
/** Many of Git's other commands take a program to run, as `git rebase -x` and `git fetch --upload-pack` do. */
const GIT_TASK = 'add|commit|checkout|switch|restore|reset|stash|branch|tag|merge|cherry-pick|revert|mv|rm|worktree';
/** By convention these look or check, whatever the tool. */
const MILD_VERB =
  'list|ls|show|view|status|info|diff|logs?|search|version|help|doctor|test|lint|check|validate|build|fmt|format';
const SCRIPT_FOLDER = String.raw`(?:\./)?(?:scripts?|bin|tools)`;

const TASKS = [
  `(?:npx|bunx|(?:npm|pnpm|yarn|bundle) exec|(?:uv|poetry|pipenv) run|python3? -m) (?:${CHECKER}|unittest)`,
  `(?:npm|pnpm|yarn|bun|mise|deno) (?:run|task) (?![\\w:.-]*\\.[cm]?[jt]sx?(?: |$))${NAME}`,
  `(?:pnpm|bun) (?:--filter|-F) [\\w@/.-]+ (?:run )?${OPEN_ENDED}${NAME}`,
  `git (?:${GIT_TASK})`,
  `gh (?:pr|issue) (?:create|edit|comment|ready|checkout)`,
  `(?:npm|pnpm|yarn|cargo|go|dotnet|swift|mix|make|just|mvn|gradle|\\./gradlew|\\./mvnw) ${OPEN_ENDED}${NAME}`,
  '(?:bun|deno|flutter|dart) (?:test|lint|fmt|check|analyze|install)',
  '(?:docker|podman|kubectl) (?:ps|images|logs|get|describe)',
  `(?:(?:\\./)?(?:\\.?venv/bin|node_modules/\\.bin)/)?(?:${CHECKER})`,
  `${SCRIPT_FOLDER}/\\w[\\w/-]*(?:\\.\\w+)?`,
  'mkdir',
].map((task) => new RegExp(`^(?:${task})(?= |$)`));

const MILD_TASK = new RegExp(`^[a-z][\\w-]*(?: [a-z][\\w-]*)?? (?:${MILD_VERB})(?= |$)`);

/** To these, the word after the name is a file, an address or code, and no subcommand. */
export const TAKES_OPERANDS =
  /^(?:node|nodejs|bun|deno|tsx|ts-node|python[\d.]*|ruby|perl|php|lua|java|rscript|osascript|g?awk|sed|git|go|npm|pnpm|yarn|uv|cargo|rm|rmdir|unlink|shred|mv|cp|ln|dd|tee|touch|chmod|chown|truncate|install|rsync|scp|tar|zip|unzip|patch|curl|wget|nc|kill|pkill|killall|open|vim?|code)$/;

export function taskPrefixOf(words: string[]): string | undefined {
  // A blank inside a word must not pass for the gap between two.
  const text = words.map((word) => word.replaceAll(' ', '\0')).join(' ');
  const known = TASKS.map((task) => task.exec(text)?.[0]).find(Boolean);
  const program = programName(words[0] ?? '');
  if (known) return known;
  if (TAKES_OPERANDS.test(program) || LAUNCHERS.has(program)) return undefined;
  const mild = MILD_TASK.exec(text)?.[0];
  return mild && !/ (?:run|exec|eval|rm|delete) /.test(mild) ? mild : undefined;
}
