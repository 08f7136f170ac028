import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { gunzipSync } from 'node:zlib';
import { REPO, type World } from '../support/world.ts';
import { makeRepository, TEN_LINES } from '../worktrees/repository.ts';

// format-1 is a data folder that commit 3c393bf wrote, with the puppet as its agent. seen.json is what that host's API
// then returned. Neither may ever be made again with newer code.
const FIXTURE = join(import.meta.dirname, 'format-1');
const unpacked = (name: string) => gunzipSync(readFileSync(join(FIXTURE, `${name}.gz`)));

/** Stored paths are absolute, so they have to follow the folder into this world. */
function movePaths(path: string, from: string, to: string) {
  const database = new DatabaseSync(path);
  const columns = database
    .prepare(`SELECT t.name AS owner, c.name FROM pragma_table_list t, pragma_table_info(t.name) c
      WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite_%' AND c.type = 'TEXT'`)
    .all();
  for (const { owner, name } of columns) {
    database.prepare(`UPDATE ${owner} SET ${name} = replace(${name}, ?1, ?2) WHERE instr(${name}, ?1)`).run(from, to);
  }
  database.close();
}

/** Puts the released data folder into the world, with the repository and the open worktree that it refers to. */
export function restoreFormat1(world: World) {
  const seenText = unpacked('seen.json').toString();
  const { root } = JSON.parse(seenText);
  const settings = readFileSync(join(FIXTURE, 'settings.json'), 'utf8').replaceAll(root, world.root);
  world.write(join(world.dataFolder, 'settings.json'), settings);
  cpSync(join(FIXTURE, 'roles'), join(world.dataFolder, 'roles'), { recursive: true });
  for (const name of ['belay.db', 'history.db']) {
    writeFileSync(join(world.dataFolder, name), unpacked(name));
    movePaths(join(world.dataFolder, name), root, world.root);
  }
  symlinkSync(join(REPO, 'test', 'support', 'puppet', 'agent.mjs'), join(world.root, 'agent.mjs'));

  const seen = JSON.parse(seenText.replaceAll(root, world.root));
  // With the same dates, the first commit has the hash that the records name.
  Object.assign(world.env, { GIT_AUTHOR_DATE: '2026-12-01T00:00:00Z', GIT_COMMITTER_DATE: '2026-12-01T00:00:00Z' });
  const repository = makeRepository(world);
  const open = seen.runs.find(({ run }) => run.worktree?.state === 'open').run;
  const { path, branch, base } = open.worktree;
  repository.git('worktree', 'add', '--quiet', '--lock', '-b', branch, path, base);
  world.write(join(path, 'a.txt'), TEN_LINES.replace('line 1\n', 'one\n'));
  world.write(join(path, 'new.txt'), 'new\n');
  return { seen, settings, open, repository };
}
