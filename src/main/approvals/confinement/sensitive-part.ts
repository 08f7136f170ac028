import { SENSITIVE_ENDINGS, SENSITIVE_PATHS } from '../../machines/paths/sensitive-paths.ts';

const SENSITIVE = new Set(SENSITIVE_PATHS);
/** Rules out nearly every path of a repository at a tenth of the cost. */
const ANY_SENSITIVE = new RegExp(
  `(?:(?:^|/)(?:${SENSITIVE_PATHS.map(RegExp.escape).join('|')})|${SENSITIVE_ENDINGS.map(RegExp.escape).join('|')})(?:/|$)`,
);

/** The shortest start of a path, written with `/`, that makes another tool run code. */
export function sensitivePart(path: string): string | undefined {
  const lowerCase = path.toLowerCase();
  if (!ANY_SENSITIVE.test(lowerCase)) return undefined;
  const names = lowerCase.split('/');
  const last = names.findIndex(
    (name, index) =>
      SENSITIVE.has(name) ||
      SENSITIVE.has(`${names[index - 1]}/${name}`) ||
      SENSITIVE_ENDINGS.some((ending) => name.endsWith(ending)),
  );
  return last < 0 ? undefined : path.split('/', last + 1).join('/');
}
