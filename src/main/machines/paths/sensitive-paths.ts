// Whoever writes one of these paths can run code unasked, or widen an agent's access. Each is in lower case with `/`
// between names, counts in any folder, and covers everything under it.

import { ofAllAgents } from './agent-files.ts';

const list = (text: string): readonly string[] => text.trim().split(/\s+/);

/** Settings of Git, Belay and the agent CLIs that it drives. In the home folder they also hold credentials. */
export const SETTINGS_PATHS: readonly string[] = ['.git', '.gitconfig', '.belay', ...ofAllAgents('names')];

const OTHER_AGENTS = list(`
  .cursor .windsurf .codeium .continue .cline .clinerules/hooks .roo .kiro .amazonq .augment .junie .trae .factory
  .goose .amp .crush.json crush.json .aider.conf.yml .github/hooks .github/agents .github/copilot .github/mcp.json`);

const EDITORS = list(`
  .vscode/tasks.json .vscode/launch.json .vscode/settings.json .vscode/mcp.json .devcontainer .devcontainer.json
  .idea .fleet .zed .vs .helix .exrc .vimrc .nvimrc .nvim.lua .lazy.lua .dir-locals.el .dir-locals-2.el`);

const GIT_HOOKS = list(`
  .git/hooks .gitmodules .githooks .git-hooks .husky .huskyrc .huskyrc.json .huskyrc.js .huskyrc.yml .huskyrc.yaml
  husky.config.js .pre-commit-config.yaml .pre-commit-config.yml prek.toml hk.pkl .overcommit.yml .cargo-husky
  .lefthook .lefthook-local captainhook.json grumphp.yml`);

/** Read on entering a folder, on starting a shell, or by every call of a package manager. */
const SHELLS_AND_TOOLS = list(`
  belay.json .envrc .direnv .autoenv .mise.toml mise.toml .mise.local.toml mise.local.toml .mise .config/mise
  .config/mise.toml .bashrc .bash_profile .bash_login .bash_logout .profile .zshrc .zshenv .zprofile .zlogin
  .config/fish .ripgreprc .gdbinit .lldbinit .npmrc .yarnrc .yarnrc.yml .yarn/plugins .yarn/releases .pnpmfile.cjs
  .pnpmfile.mjs bunfig.toml .cargo/config .cargo/config.toml`);

/** Tools that read their settings from a file of one name with any of several endings. */
const IN_ANY_FORMAT = list(`
  lefthook .lefthook lefthook-local .lefthook-local .config/lefthook .config/lefthook-local
  .lintstagedrc lint-staged.config .simple-git-hooks simple-git-hooks`).flatMap((name) =>
  list('json jsonc yml yaml toml js cjs mjs ts').map((ending) => `${name}.${ending}`),
);

export const SENSITIVE_PATHS: readonly string[] = [
  ...SETTINGS_PATHS,
  ...OTHER_AGENTS,
  ...EDITORS,
  ...GIT_HOOKS,
  ...SHELLS_AND_TOOLS,
  ...IN_ANY_FORMAT,
  '.lintstagedrc',
];

/** Files that are sensitive whatever comes before the ending. */
export const SENSITIVE_ENDINGS = list('.code-workspace .sublime-project .envrc.local .envrc.private');
