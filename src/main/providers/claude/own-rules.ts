import { z } from 'zod';
import type { RuleMatch } from '../../../shared/rule.ts';
import type { CliRule } from '../../approvals/rules/cli-rules.ts';
import { literally } from '../../approvals/rules/reading/hidden-files.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { SettingsPlace } from '../provider.ts';
import { readRestrictions } from '../settings-text.ts';
import { configFolder } from './files.ts';
import { limitsIn, settingAt } from './project-limits.ts';
import { readSettingsFiles } from './settings-files.ts';

const Texts = z.array(z.string()).default([]);
const Lists = z.object({ permissions: z.object({ allow: Texts, ask: Texts, deny: Texts }).prefault({}) });

/** The tool and its server, from a name such as `mcp__tracker__search`. */
export function mcpToolOf(name: string): { server: string; tool?: string } | undefined {
  const [, server, tool] = /^mcp__(.+?)(?:__(.+))?$/.exec(name) ?? [];
  return server ? { server, ...(tool && tool !== '*' && { tool }) } : undefined;
}

export async function hiddenFiles(place: SettingsPlace): Promise<string[]> {
  const { user, project } = await readSettingsFiles(place);
  const limits = limitsIn([user, ...project]);
  const listed = (key: string): string[] => Texts.parse(settingAt(limits, key));
  const rules = [...listed('permissions.deny'), ...listed('permissions.ask')];
  const inHome = (path: string): string => path.replace(/^~(?=\/|$)/, () => literally(place.cli.home));
  const ofRule = (path: string): string => {
    if (path.startsWith('//'))
      return place.cli.machine.platform === 'win32' ? path.replace(/^\/\/(\w)/, '$1:') : path.slice(1);
    if (path.startsWith('~')) return inHome(path);
    // As in `.gitignore`, a bare name counts at any depth.
    return `${literally(place.cwd)}/${/\/./.test(path) ? path.replace(/^\.\//, '') : `**/${path}`}`;
  };
  return [
    ...rules.flatMap((rule) => (rule === 'Read' ? '**' : (/^Read\((.+)\)$/.exec(rule)?.[1] ?? []))).map(ofRule),
    ...listed('sandbox.filesystem.denyRead').map(inHome),
  ].map((pattern) => pattern.replace(/\/$/, ''));
}

export async function userRules(cli: SettingsPlace['cli']): Promise<CliRule[]> {
  const path = pathStyle(cli.home).join(configFolder(cli), 'settings.json');
  const { permissions } = await readRestrictions(cli.machine.files, path, Lists);
  return (['allow', 'ask', 'deny'] as const).flatMap((effect) =>
    permissions[effect].map((text) => ({ text, effect, match: matchOf(text) })),
  );
}

function matchOf(rule: string): RuleMatch | string {
  const [, tool = '', given = '*'] = /^([^(]*)(?:\((.*)\))?$/s.exec(rule.trim()) ?? [];
  const mcp = mcpToolOf(tool);
  if (mcp) return tool.replace(/__\*$/, '').includes('*') ? 'Belay has no wildcard in names.' : { kind: 'mcp', ...mcp };
  if (tool === 'WebFetch')
    return given.startsWith('domain:') ? { kind: 'domain', domain: given.slice(7) } : 'It covers every web page.';
  if (tool !== 'Bash') return 'Only commands, MCP tools and web domains are carried over.';
  const prefix = given.replace(/[: ]\*$/, '');
  if (/^[\s*]*$/.test(prefix)) return 'It covers every command.';
  if (prefix.includes('*')) return 'Belay has no wildcard inside a command.';
  return prefix === given ? { kind: 'exact', command: given } : { kind: 'prefix', prefix };
}
