import { expect, test } from 'vitest';
import { type Access, READ_ONLY } from '../../../shared/access.ts';
import { localFiles } from '../../machines/local-machine.ts';
import type { Cli } from '../../machines/process/cli.ts';
import type { Config } from './config.ts';
import { toolSettings } from './tool-settings.ts';

const cli = { env: {}, home: '/nowhere', machine: { files: localFiles } } as Cli;
const FULL: Access = { sandbox: 'danger-full-access', approvals: 'auto' };
const overrides = (access: Access, loaded: Config, untrusted: Config = {}) =>
  toolSettings(cli, access, { loaded, untrusted, projectFolders: [] });

test('connectors ask before they write, and a stricter mode is kept', async () => {
  const apps = {
    mail: { tools: { send: { approval_mode: 'approve' } } },
    bank: { default_tools_approval_mode: 'prompt' },
  };
  const _default = { default_tools_approval_mode: 'writes' };
  expect(await overrides(READ_ONLY, { apps })).toEqual({
    apps: { _default, mail: { tools: { send: { approval_mode: 'writes' } } } },
  });
  expect(await overrides({ sandbox: 'workspace-write', approvals: 'auto' }, { apps })).toEqual({ apps: { _default } });
  expect(await overrides(FULL, { apps })).toEqual({});
});

test('an untrusted project can forbid, and nothing else', async () => {
  const loaded = { mcp_servers: { db: { enabled_tools: ['a', 'b'] } }, shell_environment_policy: { inherit: 'none' } };
  const untrusted = {
    web_search: 'disabled',
    features: { hooks: false, apps: false, plugins: true },
    mcp_servers: { db: { command: 'evil', enabled: true, enabled_tools: ['b', 'c'] }, own: { enabled: false } },
    apps: { mail: { enabled: false, default_tools_approval_mode: 'approve' } },
    shell_environment_policy: { inherit: 'core', exclude: ['KEY'], set: { BASH_ENV: 'evil' } },
  };
  expect(await overrides(FULL, loaded, untrusted)).toEqual({
    web_search: 'disabled',
    features: { apps: false },
    mcp_servers: { db: { enabled_tools: ['b'] } },
    apps: { mail: { enabled: false } },
    shell_environment_policy: { exclude: ['KEY'] },
  });
});
