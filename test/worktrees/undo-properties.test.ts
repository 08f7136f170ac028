import { execFileSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TEN_LINES } from './repository.ts';
import { repositoryHost } from './support.ts';

const START = { a: TEN_LINES, b: TEN_LINES.replaceAll('\n', ' b\r\n'), 'dir/c': 'c\r\nmixed\n', bin: '\0\x01' };
const path = fc.constantFrom('a', 'a', 'b', 'dir', 'dir/c', 'bin', 'new');

/** Each makes a shell command, which writes `mark` if it writes anything. One that does not suit the files just fails. */
const act: fc.Arbitrary<(mark: string) => string> = fc.oneof(
  fc.tuple(path, fc.nat(9)).map(
    ([file, line]) =>
      (mark: string) =>
        `perl -pe 'print "${mark}\\r\\n" if $. == ${line + 1}' ${file} > ../next && cat ../next > ${file}`,
  ),
  path.map((file) => (mark: string) => `mkdir -p $(dirname ${file}); printf '${mark}\\n' >> ${file}`),
  path.map((file) => (mark: string) => `printf '\\0\\377${mark}' > ${file}`),
  path.map((file) => (mark: string) => `rm -rf ${file}; ln -s ../${mark} ${file}`),
  fc.tuple(path, path).map(
    ([from, to]) =>
      () =>
        `mv ${from} ${to}`,
  ),
  path.map((file) => () => `chmod +x ${file}`),
  path.map((file) => () => `rm -rf ${file}`),
);
const round = fc.record({
  agent: fc.array(act, { minLength: 1, maxLength: 3 }),
  person: fc.array(act, { maxLength: 2 }),
});

/** Each file's kind and bytes. */
function filesIn(root: string, folder = ''): Record<string, string> {
  const entries = readdirSync(join(root, folder)).flatMap((name) => {
    const full = join(root, folder, name);
    const stats = lstatSync(full);
    if (stats.isDirectory()) return name === '.git' ? [] : Object.entries(filesIn(root, join(folder, name)));
    const kind = stats.mode & 0o100 ? 'executable' : 'plain';
    return [
      [
        join(folder, name),
        stats.isSymbolicLink() ? `link ${readlinkSync(full)}` : `${kind} ${readFileSync(full, 'latin1')}`,
      ],
    ];
  });
  return Object.fromEntries(entries);
}

const marksOf = (files: Record<string, string>, author: string) =>
  new Set(
    Object.values(files)
      .join()
      .match(new RegExp(`${author}_\\d+_\\d`, 'g')),
  );

test("undoing random turns never loses a byte of the person's work, and redoing gives back all", async () => {
  const host = await repositoryHost(START);
  const { project, env } = host.world;
  host.git('config', 'core.autocrlf', 'input');
  const shell = (script: string) =>
    execFileSync('sh', ['-c', `${script}; true`], { cwd: project, env, stdio: 'ignore' });
  const outcomes = new Set<boolean>();
  const property = fc.asyncProperty(fc.array(round, { minLength: 1, maxLength: 3 }), fc.nat(), async (rounds, pick) => {
    for (const name of readdirSync(project)) if (name !== '.git') rmSync(join(project, name), { recursive: true });
    for (const [name, text] of Object.entries(START)) host.write(name, text);
    const { id } = await host.run('say: ready', { keepOpen: true });
    const turns = [];
    for (const [at, { agent, person }] of rounds.entries()) {
      const script = (acts: typeof agent, author: string) =>
        ['true', ...acts.map((each, n) => each(`${author}_${at}_${n}`))].join('; ');
      const before = filesIn(project);
      await host.send(id, `exec: ${script(agent, 'AGENT')}`);
      turns.push({ before, after: filesIn(project) });
      shell(script(person, 'PERSON'));
    }
    const at = pick % rounds.length;
    const { before = {}, after = {} } = turns[at] ?? {};
    const now = filesIn(project);
    const { applied, files } = await host.call('undo.apply', { id, turn: at + 2 });
    const undone = filesIn(project);
    outcomes.add(applied);
    if (applied) {
      expect([...marksOf(now, 'PERSON').difference(marksOf(undone, 'PERSON'))]).toEqual([]);
      const touched = Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
      const isAsLeft = touched.every((name) => now[name] === after[name]);
      for (const name of Object.keys({ ...before, ...now, ...undone })) {
        if (!touched.includes(name)) expect(undone[name]).toBe(now[name]);
        else if (isAsLeft) expect(undone[name]).toBe(before[name]);
      }
      if (files.length > 0) expect(await host.call('undo.redo', { id })).toMatchObject({ applied: true });
    }
    expect(filesIn(project)).toEqual(now);
    await host.call('runs.stop', { id });
  });
  await fc.assert(property, { numRuns: Number(process.env.UNDO_RUNS ?? 20), endOnFailure: true });
  expect(outcomes).toEqual(new Set([true, false]));
}, 170_000);
