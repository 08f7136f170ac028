import { expect, test } from 'vitest';
import { credentialPaths } from '../approvals/confinement/credentials.ts';
import { privateFolders } from '../approvals/rules/protected-paths.ts';
import { AGENT_FILES } from '../machines/paths/agent-files.ts';
import { BUILT_IN_PROVIDERS } from './registry.ts';

test('each built-in provider says in agent-files.ts which files no agent may touch', () => {
  expect(BUILT_IN_PROVIDERS.map(({ id }) => id).filter((id) => !AGENT_FILES[id])).toEqual([]);
});

test("a CLI's files are guarded in their usual place, and where a variable moves them", () => {
  const env = { CODEX_HOME: '/moved/codex', GEMINI_CLI_HOME: '~/work', CLAUDE_CONFIG_DIR: '' };
  const signIns = credentialPaths('/home/me', env);
  expect(signIns).toEqual(
    expect.arrayContaining(['/home/me/.codex/auth.json', '/moved/codex/auth.json', '/home/me/work/.gemini/.env']),
  );
  expect(signIns.filter((path) => path.endsWith('.credentials.json'))).toEqual(['/home/me/.claude/.credentials.json']);
  expect(credentialPaths('C:\\Users\\me', { CODEX_HOME: 'D:\\codex' })).toEqual(
    expect.arrayContaining(['C:\\Users\\me\\.codex\\auth.json', 'D:\\codex\\auth.json']),
  );
  expect(privateFolders({ env, home: '/home/me', cwd: '/shop', dataFolder: '/data', platform: 'linux' })).toEqual(
    expect.arrayContaining(['/moved/codex', '/home/me/work/.gemini', '/home/me/.config/opencode', '/etc/claude-code']),
  );
});
