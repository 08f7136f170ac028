import { posix } from 'node:path';

const TESTS = [
  /(?:^|\/)(?:tests?|specs?|e2e|__tests__|__snapshots__|__mocks__|testdata)\//i,
  /(?:^|[/._-])(?:tests?|specs?)\.\w+$/i,
  /(?:^|\/)test[_-][^/]*$|[a-z](?:Tests?|Spec)\.\w+$/,
  /(?:^|\/)(?:(?:jest|vitest|playwright|karma|cypress)\.(?:config|conf|workspace|setup)\.\w+|\.mocharc\.\w+)$/,
  /(?:^|\/)(?:conftest\.py|pytest\.ini|phpunit\.xml(?:\.dist)?|\.rspec|belay\.json)$/,
];

/** By the programs that read them, the files that say what a command does. */
const DEFINITIONS: [programs: RegExp, files: RegExp][] = [
  [/^(?:npm|npx|pnpm|yarn|bun|turbo)$/, /^(?:package\.json|\.npmrc|turbo\.json)$/],
  [/^make$/, /^(?:GNU)?makefile$|\.mk$/i],
  [/^just$/, /^\.?justfile$/i],
  [/^(?:pytest|tox|nox|uv|poetry|python3?)$/, /^(?:pyproject\.toml|setup\.cfg|tox\.ini|noxfile\.py)$/],
  [/^cargo$/, /^Cargo\.toml$/],
  [/^deno$/, /^deno\.jsonc?$/],
  [/^composer$/, /^composer\.json$/],
  [/^(?:rake|bundle)$/, /^Rakefile$/],
  [/^(?:mvnw?|gradlew?)$/, /^(?:pom\.xml|build\.gradle(?:\.kts)?)$/],
];

/** The paths whose change could make `command` pass without the code being right. `scripts` is what it calls in turn. */
export function testsAmong(paths: string[], command: string, scripts = ''): string[] {
  const words = `${command} ${scripts}`.split(/[\s;&|()<>"'=]+/).map((word) => word.replace(/^(?:\.\/)+/, ''));
  const definitions = DEFINITIONS.filter(([programs]) => words.some((word) => programs.test(posix.basename(word))));
  return [...new Set(paths)].filter(
    (path) =>
      TESTS.some((pattern) => pattern.test(path)) ||
      definitions.some(([, files]) => files.test(posix.basename(path))) ||
      words.some((word) => `/${path}`.endsWith(`/${word}`)),
  );
}

/** The text of the scripts in a `package.json` that a command calls, directly or through others. */
export function scriptsCalledBy(command: string, scripts: Record<string, string>): string {
  const texts = new Set([command]);
  for (const text of texts) {
    for (const [, name = ''] of text.matchAll(/\b(?:npm|pnpm|yarn|bun)\s+(?:run(?:-script)?\s+)?([\w:.-]+)/g)) {
      for (const each of [`pre${name}`, name, `post${name}`]) {
        if (Object.hasOwn(scripts, each)) texts.add(scripts[each] ?? '');
      }
    }
  }
  return [...texts].slice(1).join('\n');
}
