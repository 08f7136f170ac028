export interface PackageManager {
  name: string;
  lock: string;
  install: string;
  /** Set where its packages still work when they are copied elsewhere, which a Python environment does not. */
  installed?: {
    folder: string;
    manifest: string;
    /** The files in `folder` that an install writes. */
    records: string[];
    /** The subcommands that only install. */
    commands: string[];
  };
}

function node(name: string, lock: string, install: string, ...records: string[]): PackageManager {
  const commands = ['install', 'i', 'ci', ...(name === 'yarn' ? [''] : [])];
  return { name, lock, install, installed: { folder: 'node_modules', manifest: 'package.json', records, commands } };
}

/** Where a folder has several lock files, the first counts. */
export const PACKAGE_MANAGERS: PackageManager[] = [
  node('pnpm', 'pnpm-lock.yaml', 'pnpm install --frozen-lockfile', '.modules.yaml'),
  node('yarn', 'yarn.lock', 'yarn install --frozen-lockfile', '.yarn-integrity', '.yarn-state.yml'),
  node('bun', 'bun.lock', 'bun install --frozen-lockfile'),
  node('bun', 'bun.lockb', 'bun install --frozen-lockfile'),
  node('npm', 'npm-shrinkwrap.json', 'npm ci', '.package-lock.json'),
  node('npm', 'package-lock.json', 'npm ci', '.package-lock.json'),
  { name: 'uv', lock: 'uv.lock', install: 'uv sync --frozen' },
  { name: 'poetry', lock: 'poetry.lock', install: 'poetry install' },
  {
    name: 'composer',
    lock: 'composer.lock',
    install: 'composer install',
    // Its install is not left out, since it is quick once the packages are there and runs the project's hooks.
    installed: { folder: 'vendor', manifest: 'composer.json', records: ['composer/installed.json'], commands: [] },
  },
  { name: 'bundle', lock: 'Gemfile.lock', install: 'bundle install' },
];

const HARMLESS_FLAG =
  /^(?:-s|--(?:frozen-lockfile|immutable|prefer-offline|offline|no-audit|no-fund|no-progress|silent|quiet|ignore-scripts|legacy-peer-deps|loglevel=\w+))$/;
const INSTALL_HOOKS = ['preinstall', 'install', 'postinstall', 'prepare'];

/**
 * What is left of a set-up once the packages of `locks` are there: `npm ci` would delete them and start again. The
 * project's own install hooks take its place, as they may write outside the packages' folder. Empty if nothing is left.
 */
export function withoutInstall(setup: string, locks: string[], scripts: Record<string, string>): string {
  const [, first = '', rest] = /^\s*([\w =-]+?)\s*(?:(?:&&|;|\n)\s*(.*))?$/s.exec(setup) ?? [];
  const [program, ...words] = first.split(/ +/);
  const subcommand = words.filter((word) => !HARMLESS_FLAG.test(word)).join(' ');
  const onlyInstalls = PACKAGE_MANAGERS.some(
    ({ name, lock, installed }) => name === program && locks.includes(lock) && installed?.commands.includes(subcommand),
  );
  if (!onlyInstalls) return setup;
  const hooks = words.includes('--ignore-scripts') ? [] : INSTALL_HOOKS.filter((hook) => Object.hasOwn(scripts, hook));
  // Running a script also runs the ones before and after it.
  const named = hooks.filter((hook) => !hooks.includes('install') || !/^p(?:re|ost)install$/.test(hook));
  return [...named.map((hook) => `${program} run ${hook}`), ...(rest?.trim() ? [rest] : [])].join(' && ');
}
