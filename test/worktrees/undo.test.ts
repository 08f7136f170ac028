import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { Disk } from '../../src/main/projects/undo/disk.ts';
import { BELAY, belay, mcpClient } from '../support/belay.ts';
import { COMMIT, TEN_LINES } from './repository.ts';
import { repositoryHost } from './support.ts';

const edit = (line: number, text: string, file = 'a.txt') => `perl -pi -e 's/^line ${line}\\b/${text}/' ${file}`;

test('any turn is taken back and put back around later edits, and the agent is told once', async () => {
  const host = await repositoryHost({ 'a.txt': TEN_LINES, 'gone.txt': 'g', '.gitignore': '*.log\n' });
  const { call, read, write, world } = host;
  const { id } = await host.start(
    `exec: ${edit(2, 'two')}; rm gone.txt; mkdir -p new; echo n > new/n\nwrite: w.txt w\nwrite: x.log x`,
  );
  await host.decide(id, { verdict: 'allow' });
  await expect.poll(() => existsSync(join(world.project, 'w.txt'))).toBe(true);
  await host.decide(id, { verdict: 'allow' });
  await host.settle(id);
  await host.send(id, `exec: ${edit(6, 'six')}`);
  write('a.txt', read('a.txt').replace('line 10', 'mine'));
  chmodSync(join(world.project, 'a.txt'), 0o600);

  const plan = await call('undo.preview', { id, turn: 1 });
  expect(plan.files.map(({ path, effect, unnamed }) => [path, effect, unnamed])).toEqual([
    ['a.txt', 'change', true],
    ['gone.txt', 'restore', true],
    ['new/n', 'delete', true],
    ['w.txt', 'delete', false],
  ]);
  expect(plan.files[0]?.diff).toContain('-two\n+line 2\n');
  expect(plan.cannotRestore).toEqual(['Edited, but ignored by Git: x.log.']);
  const edited = read('a.txt');
  await expect(call('undo.apply', { id, turn: 1, leaveOut: ['w.txt'], version: plan.version })).rejects.toThrow(
    'Look again',
  );
  await expect(call('undo.apply', { id, turn: 1, leaveOut: ['typo'] })).rejects.toThrow('typo is not among');
  expect(await call('undo.apply', { id, turn: 1, leaveOut: ['w.txt'] })).toMatchObject({ applied: true });
  expect(read('a.txt')).toBe(edited.replace('two', 'line 2'));
  expect(statSync(join(world.project, 'a.txt')).mode & 0o777).toBe(0o600);
  expect(readdirSync(world.project).sort()).toEqual(['.git', '.gitignore', 'a.txt', 'gone.txt', 'w.txt', 'x.log']);
  expect((await call('undo.preview', { id, turn: 1 })).files).toMatchObject([{ path: 'w.txt' }]);
  expect((await call('diffs.text', { id, turn: 1 })).warnings).toEqual([expect.stringContaining('were undone')]);
  // The change of turn 2 to a.txt is still there.
  expect((await call('runs.get', { id })).changes).toMatchObject({ files: 4, undone: 2 });

  expect((await host.send(id, 'prompt:')).answer).toContain(
    'undid the file changes of turn 1: a.txt, gone.txt, new/n.',
  );
  expect((await host.send(id, 'prompt:')).answer).not.toContain('undid');
  await call('undo.redo', { id });
  expect([read('a.txt'), read('new/n')]).toEqual([edited, 'n\n']);
  await expect(call('undo.redo', { id })).rejects.toThrow('Nothing of run 1 is undone');
  expect((await call('runs.get', { id })).changes).toEqual({ files: 4, additions: 4, deletions: 3, seen: false });
  expect(await call('undo.apply', { id, turn: 1, onward: true })).toMatchObject({ turns: [1, 2], applied: true });
  expect(read('a.txt')).toBe(TEN_LINES.replace('line 10', 'mine'));
  expect((await call('runs.get', { id })).changes).toMatchObject({ files: 4, undone: 4, seen: true });
  await expect(call('undo.apply', { id })).rejects.toThrow('no file changes left');
});

test('a conflict, something in the way or a writing run changes nothing', async () => {
  const host = await repositoryHost({ 'a.txt': TEN_LINES, 'b.txt': 'b', 'dir/c.txt': 'c', d: 'd' });
  const { call, read, write, world } = host;
  const { id } = await host.run(`exec: ${edit(2, 'two')}; echo B > b.txt; rm -r dir d`);
  write('a.txt', read('a.txt').replace('two', 'mine'));
  write('d/mine.txt', 'm');
  const outside = world.folder('outside');
  symlinkSync(outside, join(world.project, 'dir'));
  const refused = await call('undo.apply', { id });
  expect([refused.applied, refused.conflicts.sort()]).toEqual([false, ['a.txt', 'd', 'dir/c.txt']]);
  expect([read('b.txt'), readdirSync(outside)]).toEqual(['B\n', []]);

  const busy = await host.start('hang:');
  await expect.poll(() => host.statusOf(busy.id)).toBe('running');
  await expect(call('undo.apply', { id, leaveOut: refused.conflicts })).rejects.toThrow(`Run ${busy.id} is writing`);
  await call('runs.stop', { id: busy.id });
  await call('undo.apply', { id, leaveOut: refused.conflicts });
  expect(read('b.txt')).toBe('b');
});

test('an edit that arrives while files are being replaced is kept, and those already replaced are put back', async () => {
  const host = await repositoryHost({ 'a.txt': 'a', 'z/b.txt': 'b' });
  const { id } = await host.run('exec: echo A > a.txt; echo B > z/b.txt');
  const { write } = Disk.prototype;
  vi.spyOn(Disk.prototype, 'write').mockImplementationOnce(function (this: Disk, ...args) {
    host.write('z/b.txt', 'mine');
    return write.apply(this, args);
  });
  await expect(host.call('undo.apply', { id })).rejects.toThrow('Nothing was changed. z/b.txt was edited just now');
  expect([host.read('a.txt'), host.read('z/b.txt')]).toEqual(['A\n', 'mine']);
  expect(readdirSync(host.world.project).sort()).toEqual(['.git', 'a.txt', 'z']);
  expect((await host.call('undo.list', { id })).inEffect).toEqual([]);
});

test('it gives back the very bytes, and keeps what no checkpoint has', async () => {
  const host = await repositoryHost({
    '.gitattributes': '*.txt text=auto\n*.enc filter=rot\n',
    '.gitignore': '.env\nout/\n',
  });
  const { call, git, read, write, world } = host;
  for (const way of ['clean', 'smudge']) git('config', `filter.rot.${way}`, 'tr a-z n-za-m');
  const files = { 'crlf.txt': 'a\r\nb\r\n', 'mixed.txt': 'a\r\nb\nc\r\n', 'key.enc': 'secret', 'touched.enc': 'same' };
  for (const [path, text] of Object.entries(files)) {
    write(path, text);
    // So that Git trusts its index, and does not read them again.
    utimesSync(join(world.project, path), 1e9, 1e9);
  }
  git('-c', 'core.safecrlf=false', 'add', '.');
  git('commit', '--quiet', '--message=More');
  const kept = { ...files, 'dirty.txt': 'x\r\ny\n', '.env': 'KEY=1', 'out/built': 'built' };
  for (const path of ['dirty.txt', '.env', 'out/built'] as const) write(path, kept[path]);
  const change = 'echo x >> crlf.txt; rm mixed.txt dirty.txt; echo new > key.enc; touch touched.enc; : > .gitignore';
  const { id } = await host.run(
    `exec: ${change}; head -c 9000000 /dev/zero > big.bin; git add -f .env; git -c user.name=A -c user.email=a@b commit -qm own`,
  );
  expect(await host.listed(id)).not.toContain('1 modified touched.enc');
  git('gc', '--quiet', '--prune=now');

  const { cannotRestore } = await call('undo.apply', { id });
  expect(Object.fromEntries(Object.keys(kept).map((path) => [path, read(path)]))).toEqual(kept);
  expect(existsSync(join(world.project, 'big.bin'))).toBe(true);
  expect(cannotRestore).toEqual([/big\.bin/, /\.env, out\//, /commits/].map((each) => expect.stringMatching(each)));
});

test('a file or a hunk is reverted from the diff, in a checkout and in a worktree', async () => {
  const long = Array.from({ length: 30 }, (_, at) => `line ${at + 1}\r\n`).join('');
  const host = await repositoryHost({ '.gitattributes': 'a.txt text eol=crlf\n', 'a.txt': long, 'old.txt': TEN_LINES });
  const script = `exec: ${edit(2, 'two')}; ${edit(25, 'late')}; mv old.txt new.txt`;
  for (const { id, cwd, worktree } of [await host.isolated(`${script}; ${COMMIT}`), await host.run(script)]) {
    const read = (path: string) => readFileSync(join(cwd, path), 'utf8');
    const revert = async (path: string, more = {}) => {
      const tree = (await host.review(id)).sets[0]?.tree ?? '';
      return host.call('undo.revert', { id, turn: worktree ? 0 : 1, tree, path, ...more });
    };
    const range = { start: 22, lines: 7 };
    await expect(revert('a.txt', { tree: 'older' })).rejects.toThrow('Look again');
    await revert('a.txt', { hunk: { before: range, after: range } });
    expect(read('a.txt')).toBe(long.replace('line 2', 'two'));
    await revert('new.txt');
    expect([read('old.txt'), existsSync(join(cwd, 'new.txt'))]).toEqual([TEN_LINES, false]);
    expect((await host.call('diffs.text', { id, turn: 1, path: 'a.txt' })).text).toContain('+late');
    await host.call('undo.redo', { id });
    expect(read('new.txt')).toBe(TEN_LINES);
    await host.call('undo.apply', { id });
    expect(read('a.txt')).toBe(long);
    if (worktree) expect(await host.listed(id)).toEqual([]);
  }
});

test('a person has diff, undo and redo at the command line, and programs and agents only read', async () => {
  const host = await repositoryHost();
  const { world, read, write } = host;
  const { id } = await host.run(`exec: ${edit(2, 'two')}; seq 20000 > long.txt; chmod +x long.txt`);
  const { tool } = await mcpClient(world);
  const pages = [await tool('read_changes', { id })];
  while (pages.at(-1).nextOffset !== null)
    pages.push(await tool('read_changes', { id, offset: pages.at(-1).nextOffset }));
  const { stdout: patch } = await belay(world, ['diff', '1']);
  expect([pages.length > 1, pages.map(({ diff }) => diff).join('')]).toEqual([true, patch]);
  expect((await tool('read_changes', { id, path: 'a' })).error).toContain('a is not among the changes');
  host.git('apply', '--reverse', '--check', world.write(join(world.outside, 'patch'), patch));

  expect((await host.run(`exec: "${process.execPath}" "${BELAY}" undo 1`)).answer).toContain('cannot undo');
  const edited = read('a.txt');
  write('a.txt', edited.replace('two', 'mine'));
  expect(await belay(world, ['undo', '1'])).toMatchObject({ code: 1, stderr: expect.stringContaining('a.txt') });
  write('a.txt', edited);
  expect((await belay(world, ['undo', '1', '--dry-run'])).stdout).toMatch(/Would undo turn 1.*delete +long\.txt/s);
  expect(JSON.parse((await belay(world, ['undo', '1', '--turn', '1', '--json'])).stdout).applied).toBe(true);
  expect(read('a.txt')).toBe(TEN_LINES);
  const warnings = async () => (await tool('wait_for_completion', { id })).warnings;
  expect(await warnings()).toEqual(['The file changes of turn 1 were undone: a.txt, long.txt.']);
  expect(await belay(world, ['redo', '1'])).toMatchObject({ code: 0 });
  expect(await warnings()).toEqual([]);
  expect(read('a.txt')).toBe(edited);
});
