import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import type { JsonObject } from '../../records/fields.ts';
import { jsonLines } from '../../records/json-lines.ts';
import { MAX_LINE_BYTES } from '../../records/line-splitter.ts';
import { type HistoryReader, parseJson, type Source } from '../../records/reader.ts';
import type { FoundFile } from '../../records/scan.ts';
import { geminiFolder } from '../account.ts';
import { ChangeLog, type State } from './change-log.ts';

const Projects = z.object({ projects: z.record(z.string(), z.string()) }).catch({ projects: {} });

export const geminiHistory: HistoryReader = {
  provider: 'gemini',
  sources(user, scan) {
    const folder = geminiFolder(user);
    const { projects } = Projects.parse(parseJson(scan.text(join(folder, 'projects.json'))));
    // A project's folder is named by its slug, and in older versions by the hash of its path.
    const paths = new Map(
      Object.entries(projects).flatMap(([path, slug]) => [
        [slug, path] as const,
        [createHash('sha256').update(path).digest('hex'), path] as const,
      ]),
    );
    return scan.names(join(folder, 'tmp')).flatMap((name) => {
      const project = join(folder, 'tmp', name);
      const chats = join(project, 'chats');
      const cwd = scan.text(join(project, '.project_root')).trim() || paths.get(name);
      return scan.files(chats, /\.jsonl?$/, 1).map((file) => {
        const parent = dirname(file.path) === chats ? undefined : basename(dirname(file.path));
        const parser = (state: Partial<State>): ChangeLog => new ChangeLog(state, { cwd, parent });
        return file.path.endsWith('.json')
          ? wholeDocument(file, parser({}))
          : jsonLines(file, { timeField: 'timestamp', parser, stamp: cwd });
      });
    });
  },
};

/** The older form: one object, written anew at each change. */
function wholeDocument({ path, stats }: FoundFile, log: ChangeLog): Source {
  return {
    path,
    bytes: stats.size,
    modifiedAt: stats.mtimeMs,
    stamp: `${stats.size} ${stats.mtimeMs}`,
    async *read() {
      if (stats.size > MAX_LINE_BYTES) throw new Error('It is one JSON document of more than 64 MB.');
      const record = parseJson(new TextDecoder().decode(readFileSync(path)));
      if (typeof record !== 'object' || record === null) throw new Error('It is not a whole JSON document.');
      const entries = log.add(record as JsonObject, { at: Math.floor(stats.mtimeMs) });
      yield { about: log.about(), entries, damagedLines: 0, doneBytes: stats.size, cursor: '' };
    },
  };
}
