import { expect, test } from 'vitest';
import { ClientId } from '../../../shared/api/connect.ts';
import { CLIENTS } from './clients.ts';
import { userFoldersOf } from './user-folders.ts';

function filesOn(platform: NodeJS.Platform, env: NodeJS.ProcessEnv = {}, existing: string[] = []) {
  const folders = userFoldersOf({ HOME: '/h', USERPROFILE: 'C:\\h', ...env }, platform, (path) =>
    existing.includes(path),
  );
  return Object.fromEntries(ClientId.options.map((id) => [id, CLIENTS[id].locate(folders).files[0]]));
}

const LINUX = {
  'claude-code': '/h/.claude.json',
  'claude-desktop': '/h/.config/Claude/claude_desktop_config.json',
  codex: '/h/.codex/config.toml',
  cursor: '/h/.cursor/mcp.json',
  windsurf: '/h/.codeium/windsurf/mcp_config.json',
  vscode: '/h/.config/Code/User/mcp.json',
  zed: '/h/.config/zed/settings.json',
  opencode: '/h/.config/opencode/opencode.json',
  gemini: '/h/.gemini/settings.json',
  antigravity: '/h/.gemini/config/mcp_config.json',
};

test('Linux, where an empty variable counts as unset', () => {
  expect(filesOn('linux', { XDG_CONFIG_HOME: '', CODEX_HOME: '' })).toEqual(LINUX);
});

test('variables move the files', () => {
  const env = { XDG_CONFIG_HOME: '/x', CODEX_HOME: '/c', CLAUDE_CONFIG_DIR: '/d', GEMINI_CLI_HOME: '/g' };
  expect(filesOn('linux', env)).toEqual({
    ...LINUX,
    'claude-code': '/d/.claude.json',
    'claude-desktop': '/x/Claude/claude_desktop_config.json',
    codex: '/c/config.toml',
    vscode: '/x/Code/User/mcp.json',
    zed: '/x/zed/settings.json',
    opencode: '/x/opencode/opencode.json',
    gemini: '/g/.gemini/settings.json',
  });
});

test('macOS, where Zed ignores XDG_CONFIG_HOME and OpenCode does not', () => {
  expect(filesOn('darwin', { XDG_CONFIG_HOME: '/x' })).toEqual({
    ...LINUX,
    'claude-desktop': '/h/Library/Application Support/Claude/claude_desktop_config.json',
    vscode: '/h/Library/Application Support/Code/User/mcp.json',
    opencode: '/x/opencode/opencode.json',
  });
});

test('Windows', () => {
  expect(filesOn('win32', { APPDATA: 'D:\\r' })).toMatchObject({
    'claude-code': 'C:\\h\\.claude.json',
    'claude-desktop': 'D:\\r\\Claude\\claude_desktop_config.json',
    vscode: 'D:\\r\\Code\\User\\mcp.json',
    zed: 'D:\\r\\Zed\\settings.json',
    opencode: 'C:\\h\\.config\\opencode\\opencode.json',
  });
});

test('a variant that is there wins', () => {
  const packaged = 'C:\\h\\AppData\\Local\\Packages\\Claude_pzs8sxrjxfjjc\\LocalCache\\Roaming\\Claude';
  expect(filesOn('win32', {}, [packaged])['claude-desktop']).toBe(`${packaged}\\claude_desktop_config.json`);

  const variants = {
    'claude-code': '/h/.claude/.config.json',
    windsurf: '/h/.config/devin/mcp_config.json',
    opencode: '/h/.config/opencode/opencode.jsonc',
  };
  expect(filesOn('linux', {}, [...Object.values(LINUX), ...Object.values(variants)])).toMatchObject(variants);
});

test.each([
  ['claude-code', 'claude-code'],
  ['claude-ai', 'claude-desktop'],
  ['codex-mcp-client', 'codex'],
  ['cursor-vscode', 'cursor'],
  ['windsurf-client', 'windsurf'],
  ['Visual Studio Code - Insiders', 'vscode'],
  ['Zed', 'zed'],
  ['opencode', 'opencode'],
  ['gemini-cli-mcp-client', 'gemini'],
  ['antigravity-client', 'antigravity'],
])('the name %s belongs to %s alone', (name, id) => {
  expect(ClientId.options.filter((each) => CLIENTS[each].mcpName.test(name))).toEqual([id]);
});
