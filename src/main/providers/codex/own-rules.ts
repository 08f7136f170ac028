import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import type { RuleMatch } from '../../../shared/rule.ts';
import { oneLine } from '../../../shared/text.ts';
import type { CliRule } from '../../approvals/rules/cli-rules.ts';
import { literally } from '../../approvals/rules/reading/hidden-files.ts';
import { readCommand } from '../../approvals/rules/shell.ts';
import { readText } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { shellQuote } from '../../machines/process/shell-quote.ts';
import type { SettingsPlace } from '../provider.ts';
import { foldersFromRepository } from '../repository.ts';
import { readRestrictions } from '../settings-text.ts';
import { type Config, merge } from './config.ts';
import { codexHome } from './files.ts';
import { isDenial, readUserProfile } from './user-profile.ts';

const EFFECTS = { allow: 'allow', prompt: 'ask', forbidden: 'deny' } as const;
const MAX_ALTERNATIVES = 100;
const STRING = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;
const Pattern = z.array(z.string().or(z.array(z.string()))).min(1);

export async function hiddenFiles({ cli, cwd }: SettingsPlace): Promise<string[]> {
  const { files } = cli.machine;
  const { join } = pathStyle(cwd);
  const read = (folder: string): Promise<Config> =>
    readRestrictions(files, join(folder, 'config.toml'), z.record(z.string(), z.unknown()), parseToml);
  const projects = (await foldersFromRepository(files, cwd)).map((folder) => read(join(folder, '.codex')));
  const [loaded = {}, ...untrusted] = await Promise.all([read(codexHome(cli)), ...projects]);
  const { rules } = readUserProfile({ loaded, untrusted: merge(...untrusted) }, [cwd], cli.home);
  return rules
    .filter((rule) => isDenial(rule) && !rule.base.startsWith(':'))
    .map(({ base, below }) =>
      below === undefined ? base : `${literally(base)}/${below}`.replace(/\/\.(?=\/|$)/g, ''),
    );
}

export async function userRules(cli: SettingsPlace['cli']): Promise<CliRule[]> {
  const { files, platform } = cli.machine;
  const paths = await files.glob(pathStyle(cli.home).join(codexHome(cli), 'rules'), '*.rules');
  const texts = await Promise.all(paths.map((path) => readText(files, path)));
  return texts.flatMap((text) => readRules(text ?? '', platform));
}

/** The files are Starlark. Only calls with literal arguments are read, which is what Codex itself saves. */
function readRules(text: string, platform: NodeJS.Platform): CliRule[] {
  const code = text.replace(new RegExp(`(${STRING})|#.*`, 'g'), '$1');
  const calls = code.match(new RegExp(String.raw`^[ \t]*prefix_rule\((?:${STRING}|[^"'()])*\)?`, 'gm')) ?? [];
  return calls.flatMap((call): CliRule[] => {
    const { pattern, decision = 'allow' } = argumentsOf(call);
    const effect = EFFECTS[z.enum(['allow', 'prompt', 'forbidden']).catch('forbidden').parse(decision)];
    const words = /^\s/.test(call) ? undefined : Pattern.safeParse(pattern).data;
    const count = words?.reduce((product, word) => product * [word].flat().length, 1) ?? 0;
    if (!words || count > MAX_ALTERNATIVES)
      return [{ text: oneLine(call, 200), effect, match: 'Belay reads only rules that are written out in full.' }];
    return words
      .reduce<string[][]>(
        (starts, word) => starts.flatMap((start) => [word].flat().map((each) => [...start, each])),
        [[]],
      )
      .map((each) => each.map((word) => (/^[\w@%+:,./-]+$/.test(word) ? word : shellQuote(word))).join(' '))
      .map((command) => ({ text: command, effect, match: matchOf(command, platform) }));
  });
}

/** With `:` for `=`, the arguments read as a YAML mapping. */
function argumentsOf(call: string): Record<string, unknown> {
  const list = call.slice(call.indexOf('(') + 1, -1);
  const mapping = list.replace(new RegExp(`(${STRING})|=`, 'g'), (_, string?: string) => string ?? ': ');
  // An unquoted word in a list is a variable, whose value is not known.
  if (/[[,]\s*[A-Za-z_]\w*\s*[,\]]/.test(mapping.replace(new RegExp(STRING, 'g'), '""'))) return {};
  try {
    return parseYaml(`{${mapping.replace(/\s*\n\s*/g, ' ')}}`) as Record<string, unknown>;
  } catch {
    return {};
  }
}

/** Codex saves a script that it cannot take apart as `bash -lc SCRIPT`. */
function matchOf(command: string, platform: NodeJS.Platform): RuleMatch {
  const read = readCommand(command, platform);
  return read && read.text !== command ? { kind: 'exact', command: read.text } : { kind: 'prefix', prefix: command };
}
