import { z } from 'zod';
import { oneLine } from '../../../shared/text.ts';
import { searchCommand } from '../../approvals/rules/shell-search.ts';
import { readText } from '../../machines/machine.ts';
import { lineage, pathStyle } from '../../machines/paths/folders.ts';
import type { Cli } from '../../machines/process/cli.ts';
import type { SessionContext } from '../provider.ts';
import { foldersFromRepository } from '../repository.ts';
import { codexHome } from './files.ts';

interface RuleFile {
  path: string;
  /** `undefined` if it is unreadable. */
  text: string | undefined;
}

/** The `.rules` files that Codex loads for a run, and those that it leaves out with an untrusted project. */
export interface SavedRules {
  loaded: RuleFile[];
  untrusted: RuleFile[];
}

export interface RuleVerdict {
  decision: 'forbidden' | 'prompt';
  note: string;
  /** The rule's own words. */
  reason?: string;
}

const Check = z.object({
  decision: z.string().optional(),
  matchedRules: z.array(
    z.object({ prefixRuleMatch: z.object({ decision: z.string(), justification: z.string().nullish() }).optional() }),
  ),
});

export async function readSavedRules({
  cli,
  cwd,
  trusted,
}: Pick<SessionContext, 'cli' | 'cwd' | 'trusted'>): Promise<SavedRules> {
  const { files } = cli.machine;
  const { join } = pathStyle(cwd);
  const under = async (folders: string[]): Promise<RuleFile[]> => {
    const paths = (await Promise.all(folders.map((folder) => files.glob(join(folder, 'rules'), '*.rules')))).flat();
    const read = await Promise.all(paths.map(async (path) => ({ path, text: await readText(files, path) })));
    return read.flatMap(({ path, text }) => (text === null || text?.trim() === '' ? [] : { path, text }));
  };
  const projects = (trusted ? lineage(cwd) : await foldersFromRepository(files, cwd)).map((folder) =>
    join(folder, '.codex'),
  );
  const [own, project] = await Promise.all([
    under([codexHome(cli), '/etc/codex']),
    under(projects.filter((folder) => folder !== codexHome(cli))),
  ]);
  return trusted ? { loaded: [...own, ...project], untrusted: [] } : { loaded: own, untrusted: project };
}

/** The strictest thing that these files say against any part of a script. Codex itself reads them, and runs nothing. */
export async function checkRules(cli: Cli, ruleFiles: RuleFile[], script: string): Promise<RuleVerdict | null> {
  const strict = ruleFiles.filter(({ text }) => text === undefined || /forbidden|prompt/.test(text));
  if (strict.length === 0) return null;
  const verdicts: RuleVerdict[] = [];
  for (const words of searchCommand(script, cli.machine.platform).commands) {
    const program = words[0]?.split(/[\\/]/).at(-1) ?? '';
    // Each check starts a process, so only files that name the program are put to it.
    for (const { path } of strict.filter(({ text }) => text?.includes(program) ?? true)) {
      const args = ['execpolicy', 'check', '--resolve-host-executables', '--rules', path, '--', ...words];
      const { code, stdout, stderr } = await cli.exec(args);
      if (code !== 0) return { decision: 'forbidden', note: `Codex cannot read ${path}: ${oneLine(stderr, 300)}` };
      const { decision, matchedRules } = Check.parse(JSON.parse(stdout));
      if (decision !== 'forbidden' && decision !== 'prompt') continue;
      const why = matchedRules.find((rule) => rule.prefixRuleMatch?.decision === decision)?.prefixRuleMatch;
      const says = decision === 'forbidden' ? 'forbids this command' : 'wants a person to allow this command';
      verdicts.push({ decision, note: `A rule in ${path} ${says}.`, reason: why?.justification || undefined });
    }
  }
  return verdicts.find(({ decision }) => decision === 'forbidden') ?? verdicts[0] ?? null;
}
