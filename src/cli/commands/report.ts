import { readFile } from 'node:fs/promises';
import { release } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { PROTOCOL } from '../../client/protocol.ts';
import { dataFolderOf, homeOf } from '../../main/machines/paths/home.ts';
import { copyEnvironment } from '../../main/machines/process/environment.ts';
import { logFolderOf } from '../../main/storage/logger.ts';
import { Redactor } from '../../main/storage/masking/redact.ts';
import type { Call } from '../../shared/api/index.ts';
import { Settings } from '../../shared/settings.ts';
import { oneLine } from '../../shared/text.ts';
import { VERSION } from '../../shared/version.ts';

const FAILED_RUNS = 5;
const LOG_LINES = 50;
const MAX_LINE = 2000;

/** Lines, by heading. */
export type Sections = Record<string, string[]>;

/** What only a host can tell. Prompts, answers and the text of settings stay out: a report is made to be published. */
export async function hostSections(call: Call): Promise<Sections> {
  const [{ values }, { runs }] = await Promise.all([
    call('settings.get'),
    call('runs.list', { status: 'failed', limit: FAILED_RUNS }),
  ]);
  const defaults: Record<string, unknown> = Settings.parse({});
  return {
    'Changed settings': Object.entries(values)
      .filter(([key, value]) => !isDeepStrictEqual(value, defaults[key]))
      .map(([key, value]) => `${key}: ${['number', 'boolean'].includes(typeof value) ? value : '(set)'}`),
    'Latest failed runs': runs.map(
      ({ id, provider, error }) => `#${id} ${provider}, ${error?.kind}: ${oneLine(error?.message ?? '', MAX_LINE)}`,
    ),
  };
}

/** Markdown for a bug report, with secrets masked and the home folder as `~`. */
export async function bugReport(findings: Sections): Promise<string> {
  const { platform, arch, versions, env } = process;
  const sections: Sections = {
    Versions: [`Belay ${VERSION}, protocol ${PROTOCOL}`, `${platform} ${release()} ${arch}`, `Node ${versions.node}`],
    ...findings,
    'End of host.log': await endOfLog('host.log'),
    'End of window.log': await endOfLog('window.log'),
  };
  // Indented, since a fence could be closed by what it holds.
  const markdown = Object.entries(sections)
    .filter(([, lines]) => lines.length > 0)
    .map(([heading, lines]) => `### ${heading}\n\n${lines.join('\n').replaceAll(/^(?=.)/gm, '    ')}`)
    .join('\n\n');
  return withoutHome(new Redactor(copyEnvironment(env)).text(markdown), homeOf(env));
}

/** Also as JSON spells it, with Windows' backslashes doubled. */
export function withoutHome(text: string, home: string): string {
  if (home.length < 2) return text;
  return text.replaceAll(JSON.stringify(home).slice(1, -1), '~').replaceAll(home, '~');
}

async function endOfLog(name: string): Promise<string[]> {
  const path = join(logFolderOf(dataFolderOf(process.env)), name);
  const texts = await Promise.all([`${path}.1`, path].map((file) => readFile(file, 'utf8').catch(() => '')));
  const lines = texts.join('').split('\n').filter(Boolean);
  return lines.slice(-LOG_LINES).map((line) => oneLine(line, MAX_LINE));
}
