import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, linkSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { makeWorld } from '../../../../test/support/world.ts';
import { ASK_FIRST } from '../../../shared/access.ts';
import type { ApprovalRequest } from '../../../shared/approval.ts';
import { RuleDraft, type RuleMatch } from '../../../shared/rule.ts';
import type { RuleContext } from './context.ts';
import { judge, validateDraft } from './match.ts';
import { offersFor } from './offers.ts';
import { readCommand } from './shell.ts';
import { STARTER_RULES } from './starter-set.ts';

const world = makeWorld();
afterAll(() => world.dispose());
const { project, outside, home, dataFolder } = world;
const context: RuleContext = { runId: 1, cwd: project, dataFolder, home, env: {}, platform: 'linux', now: 1000 };

const inProject = (path: string) => `${project}/${path}`;
world.write(inProject('src/a.ts'), 'inside\n');
world.write(inProject('.git/config'), '');
world.write(join(outside, 'secret'), 'SECRET\n');
world.folder('outside', 'deep');
world.folder('home', '.codex');
for (const [link, target] of Object.entries({
  out: join(outside, 'deep'),
  leak: join(outside, 'secret'),
  dangling: join(outside, 'new'),
  code: 'src',
  meta: '.git',
  loop: 'loop',
  '.claude': 'shared-config',
  '../.codex/config.toml': inProject('dotfiles/codex.toml'),
  '../../outside/back': inProject('src/a.ts'),
})) {
  symlinkSync(target, inProject(link));
}

const prefix = (text: string): RuleMatch => ({ kind: 'prefix', prefix: text });
const exact = (text: string): RuleMatch => ({ kind: 'exact', command: text });
const edits = (folder: string): RuleMatch => ({ kind: 'edits', folder });
const allow = (match: RuleMatch, rest: Partial<RuleDraft> = {}): RuleDraft => ({
  effect: 'allow',
  match,
  scope: { kind: 'everywhere' },
  expiresAt: null,
  ...rest,
});
const deny = (match: RuleMatch, rest: Partial<RuleDraft> = {}) => allow(match, { effect: 'deny', ...rest });
const command = (text: string, cwd = project): ApprovalRequest => ({
  kind: 'command',
  command: text,
  cwd,
  outsideSandbox: false,
  editable: false,
});
const edit = (path: string, movedTo?: string): ApprovalRequest => ({
  kind: 'edit',
  changes: [{ path, kind: 'update', movedTo, diff: '' }],
});
const verdict = (rules: RuleDraft[], request: ApprovalRequest, changes: Partial<RuleContext> = {}) =>
  judge(rules, request, { ...context, ...changes })?.rule.effect ?? 'ask';
const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

describe('a rule for npm test', () => {
  const rules = [allow(prefix('npm test'))];

  test.each([
    ...['npm test', ' npm  "test" -- -t \'a && b\' "end$"\n', "/bin/bash -lc 'npm test'"],
    `zsh -l -c ${quoted("sh -c 'npm test x'")}`,
  ])('allows %j', (text) => expect(verdict(rules, command(text))).toBe('allow'));

  test.each([
    ...['&& rm -rf x', '; x', '| x', '$(x)', '`x`', '"$(x)"', '<(x)', '> x', '2>&1', '<<< x', '&', '\nx', '\rx'].map(
      (rest) => `npm test ${rest}`,
    ),
    ...['$X', '*', '{a,b}', '~', 'a=~', '=ls', '"$=x"', "$'a'", "'open", '# x'].map((rest) => `npm test ${rest}`),
    ...['npm tests', 'npm', './npm test', 'A=1 npm test', '>x npm test', '! npm test', '(npm test)', 'sudo npm test'],
    ...["./bash -c 'npm test'", "bash -c 'npm test' x", "bash -c 'npm test; x'", "bash -c 'npm test' > x"],
    ...["bash --rcfile x -c 'npm test'", "BASH_ENV=x bash -c 'npm test'", "fish -c 'npm test'", ''],
  ])('leaves %j to a person', (text) => expect(verdict(rules, command(text))).toBe('ask'));

  test.each([
    ['npm test src\\a.ts "two words"', 'allow'],
    [`"C:\\\\Windows\\\\System32\\\\WindowsPowerShell\\\\v1.0\\\\powershell.exe" -Command 'npm test'`, 'allow'],
    ['cmd.exe /d /s /c "npm test"', 'allow'],
    ['.\\pwsh.exe -Command "npm test"', 'ask'],
    ...["'a & b'", '%X%', '@x', '(x)', '$x', '; x', '"a\\" "b"', '\nx'].map((rest) => [`npm test ${rest}`, 'ask']),
    ['pwsh -Command "npm test; x"', 'ask'],
  ])('on Windows, %j: %s', (text, expected) => {
    expect(verdict(rules, command(text), { platform: 'win32' })).toBe(expected);
  });
});

describe('against real bash, with stubs as the only programs', () => {
  const [stubs, scratch, log] = [world.folder('stubs'), world.folder('scratch'), join(world.root, 'calls')];
  for (const name of ['tool', 'other']) {
    world.write(join(stubs, name), `#!/bin/sh\nprintf '%s\\0' ${name} "$@" '<end>' >> '${log}'\n`, 0o755);
  }
  symlinkSync('/bin/bash', join(stubs, 'bash'));
  world.write(join(scratch, 'a'), '');

  function executed(text: string): string[] {
    writeFileSync(log, '');
    spawnSync('/bin/bash', ['-c', text], { cwd: scratch, env: { PATH: stubs, HOME: scratch, X: 'x y' }, input: '' });
    return readFileSync(log, 'utf8').split('\0').slice(0, -1);
  }

  test('an allowed command runs one program, with the very words that were judged', () => {
    const piece = fc.constantFrom(
      ...'     \'\'""\\\\aa=:~,-%#!*?[]{}()<>;&|$`\n\t\u00a0é',
      ...['$X', '$(other)', ' other', '\\\n', "'a b'", '"a\\"b"', '"\\a\\$"', "''", '"$"', '{a,b}', '$[1]'],
    );
    const texts = fc.tuple(fc.array(piece, { minLength: 1, maxLength: 7 }), fc.boolean()).map(([pieces, isWrapped]) => {
      const text = `tool go ${pieces.join('')}`;
      return isWrapped ? `bash -c ${quoted(text)}` : text;
    });
    const allowed = texts.filter((text) => verdict([allow(prefix('tool go'))], command(text)) === 'allow');
    fc.assert(
      fc.property(allowed, (text) => {
        expect(executed(text)).toEqual([...(readCommand(text, 'linux')?.words ?? []), '<end>']);
      }),
      { numRuns: 500 },
    );
  });

  test('a denied command is found wherever bash would run it', () => {
    const nesting = fc.constantFrom<(inner: string) => string>(
      (inner) => `tool && ${inner}`,
      (inner) => `tool | { ${inner}\n}`,
      (inner) => `tool "$( ${inner}\n)"`,
      (inner) => `A=$( ${inner}\n) tool`,
      (inner) => `tool $\{U:-$( ${inner}\n)}`,
      (inner) => `if tool; then ${inner}\nfi`,
      (inner) => `for i in 1; do ${inner}\ndone`,
      (inner) => `case a in a) ${inner}\n;; esac`,
      (inner) => `eval ${quoted(inner)}`,
      (inner) => `command bash -ec ${quoted(inner)}`,
      (inner) => `bash <<< ${quoted(inner)}`,
      (inner) => `echo ${quoted(inner)} | bash`,
      (inner) => `bash <<'E${inner.length}'\n${inner}\nE${inner.length}`,
    );
    const spelling = fc.constantFrom('other go', 'A=1 o\\ther "go" x', `${stubs}/other -v go`, "$'\\x6fther' go");
    fc.assert(
      fc.property(spelling, fc.array(nesting, { maxLength: 4 }), (core, nestings) => {
        const text = nestings.reduce((inner, nest) => nest(inner), core);
        fc.pre(executed(text).includes('other'));
        expect(verdict([allow(exact(text)), deny(prefix('other go'))], command(text))).toBe('deny');
      }),
      { numRuns: 200 },
    );
  });
});

test.each([
  [prefix('git push'), 'sudo -u me env A=1 timeout 5 git -C app push origin', 'deny'],
  [prefix('git push'), 'git push "unclosed', 'deny'],
  [prefix('git push'), 'pwsh -Command "if ($x) { Git.exe push }"', 'deny'],
  [prefix('git push'), 'git stash push', 'ask'],
  [prefix('git push'), 'bash -lc \'git commit -m "git push" && echo git push\'', 'ask'],
  [prefix('git push --force'), 'git push origin main --force', 'deny'],
  [prefix('git push --force'), 'git push origin main', 'ask'],
  [prefix('rm -rf'), 'find . -exec rm -f -r {} +', 'deny'],
  [exact('git push'), 'x; git push > log', 'deny'],
  [exact('git push'), 'git push origin', 'ask'],
  [exact('rm -rf *'), "bash -c 'cd x && rm -rf *'", 'deny'],
  [exact('rm -rf *'), 'rm -rf *.log', 'ask'],
])('denying %j, %j: %s', (match, text, expected) => expect(verdict([deny(match)], command(text))).toBe(expected));

test('a command nested too deeply to search for denied ones is not allowed', () => {
  const nested = (words: number) => `${'a $('.repeat(200)}${'b '.repeat(words)}${')'.repeat(200)}`;
  const verdicts = [1, 9000].map(nested).map((text) => verdict([allow(exact(text)), deny(prefix('c'))], command(text)));
  expect(verdicts).toEqual(['allow', 'ask']);
});

test('an exact rule covers a compound command by its identical text, if it can be parsed', () => {
  const rules = ['a && b', 'a $(b', "pwsh -c 'a; b'"].map((text) => allow(exact(text)));
  const texts = ["bash -lc 'a && b'", 'a && b c', 'a $(b', "pwsh -c 'a; b'"];
  expect(texts.map((text) => verdict(rules, command(text)))).toEqual(['allow', 'ask', 'ask', 'ask']);
});

test('scope and expiry limit a rule', () => {
  const scopes = [{ kind: 'run', runId: 1 } as const, { kind: 'project', folder: project } as const];
  for (const scope of scopes) {
    const rules = [allow(prefix('make'), { scope, expiresAt: 1001 })];
    expect(verdict(rules, command('make', inProject('code')))).toBe('allow');
    expect(verdict(rules, command('make'), { now: 1001 })).toBe('ask');
    expect(verdict(rules, command('make'), { runId: 2, cwd: outside })).toBe('ask');
    for (const cwd of [outside, inProject('out'), inProject('out/..'), `${project}-2`, 'src']) {
      expect(verdict(rules, command('make', cwd))).toBe('ask');
    }
  }
  expect(verdict([deny(prefix('make'), { scope: scopes[1] })], command('make'), { cwd: outside })).toBe('deny');
});

test('only commands and edits are answered, and those meant for a person only by a denial', () => {
  const matches = [prefix('make'), edits(project)];
  const rules = [...matches.map((match) => allow(match)), ...matches.map((match) => deny(match))];
  const others: ApprovalRequest[] = [
    { kind: 'question', questions: [] },
    { kind: 'plan', plan: 'make' },
    { kind: 'tool', tool: 'make', input: '' },
    { kind: 'access', access: ASK_FIRST, ceiling: ASK_FIRST, prompt: 'make' },
  ];
  for (const request of others) expect([verdict(rules, request), offersFor(request, context)]).toEqual(['ask', []]);
  for (const each of [command('make'), edit(inProject('a'))]) {
    const request = { ...each, personOnly: true };
    expect([verdict(rules.slice(0, 2), request), verdict(rules, request)]).toEqual(['ask', 'deny']);
    expect(offersFor(request, context)).toEqual([]);
  }
});

describe('an edit rule', () => {
  const rules = [allow(edits(project))];

  test.each(['src/a.ts', 'code/new/b.ts', 'src/../.gitignore', '.github/x.yml'])('covers %s', (path) => {
    expect(verdict(rules, edit(inProject(path)))).toBe('allow');
  });

  test.each([
    ...['../x', '../project-2/x', 'out/x', 'out/../x', 'new/../out/x', 'leak', 'dangling', 'loop', 'src', 'a\0b'],
    ...['.git/config', 'meta/hooks/x', 'sub/.GIT/x', '.git./x', '.git::$INDEX_ALLOCATION/x', '.g\u200cit/x', 'GIT~1/x'],
    ...['.mcp.json', '.agents/x', 'a/opencode.json', '.codex/config.toml', '.gemini/settings.json', '.claude/x'],
    ...['shared-config/settings.json', 'dotfiles/codex.toml', '../../outside/back'],
    ...['.husky/pre-commit', 'web/.envrc', '.VSCode/Tasks.json', '.cursor/mcp.json', 'belay.json', 'lefthook.yml'],
    ...['.idea/workspace.xml', '.pre-commit-config.yaml', 'App.code-workspace', '.github/hooks/a.json', 'mise.toml'],
  ])('never covers %j, also as the target of a rename', (path) => {
    expect(verdict(rules, edit(inProject(path)))).toBe('ask');
    expect(verdict(rules, edit(inProject('src/a.ts'), inProject(path)))).toBe('ask');
  });

  test('never covers moved configuration, the data folder, a hard link or a bare repository', () => {
    const request = edit(inProject('moved/opencode/x'));
    expect(verdict(rules, request)).toBe('allow');
    expect(verdict(rules, request, { dataFolder: inProject('MOVED') })).toBe('ask');
    for (const name of ['CODEX_HOME', 'CLAUDE_CONFIG_DIR', 'XDG_CONFIG_HOME', 'OPENCODE_CONFIG_DIR']) {
      expect(verdict(rules, request, { env: { [name]: inProject('moved') } })).toBe('ask');
    }
    linkSync(inProject('.git/config'), inProject('twin'));
    for (const name of ['HEAD', 'objects/x', 'refs/x']) world.write(inProject(`bare/${name}`), '');
    for (const path of ['twin', 'bare/hooks/x']) expect(verdict(rules, edit(inProject(path)))).toBe('ask');
    expect(verdict(rules, { kind: 'edit', changes: [] })).toBe('ask');
  });

  test("never covers what Git's configuration or a link makes a hook, and covers the files beside it", () => {
    const cwd = world.folder('home', 'project', 'hooked');
    const git = (...args: string[]) => execFileSync('git', args, { cwd, env: world.env });
    git('init', '-q');
    git('config', 'include.path', '../team.ini');
    world.write(join(cwd, 'team.ini'), '[core]\nhooksPath = Tools/on commit\n');
    symlinkSync('../../tools/push.sh', join(world.folder('home', 'project', 'hooked', '.git', 'hooks'), 'pre-push'));
    symlinkSync('editor', join(cwd, '.vscode'));
    const asks = (path: string) => verdict(rules, edit(join(cwd, path)), { env: world.env }) === 'ask';
    const hooks = ['tools/on commit/pre-commit', 'team.ini', 'tools/push.sh', 'editor/tasks.json'];
    const ordinary = ['tools/build.sh', '.vscode/extensions.json', 'src/tasks.json', 'docs/husky.md', 'package.json'];
    expect([...hooks, ...ordinary].filter(asks)).toEqual(hooks);
  });

  test.each(['src/a.ts', 'code/a.ts', 'SRC/a.ts', '../../outside/back'])('yields to a denial of src for %s', (path) => {
    expect(verdict([...rules, deny(edits(inProject('src')))], edit(inProject(path)))).toBe('deny');
  });

  test('allows only writes that really land in its folder', () => {
    const names = fc.array(fc.constantFrom('..', '.', 'src', 'code', 'out', 'meta', 'project', 'deep'), {
      maxLength: 4,
    });
    const paths = fc
      .tuple(names, fc.constantFrom('made', 'dangling'))
      .map((parts) => inProject(parts.flat().join('/')));
    fc.assert(
      fc.property(paths, (path) => {
        fc.pre(verdict(rules, edit(path)) === 'allow' && existsSync(path.replace(/\w+$/, '')));
        writeFileSync(path, '');
        const real = realpathSync.native(path);
        rmSync(real);
        expect(real.startsWith(`${project}/`) && !real.includes('/.git/')).toBe(true);
      }),
    );
  });
});

test('looking for a denied program is not running it', () => {
  const verdicts = (...texts: string[]) => texts.map((text) => verdict([deny(prefix('curl'))], command(text)));
  expect(verdicts('find . -name curl', 'fd curl', 'command -v curl')).toEqual(['ask', 'ask', 'ask']);
  expect(verdicts('find . -okdir curl +', 'fd -Hx curl', 'command -p curl')).toEqual(['deny', 'deny', 'deny']);
});

describe('the starter set', () => {
  test.each([
    ...['ls -la', 'cat code/a.ts', `head -n 5 ${project}/src/a.ts`, "rg -n --glob '*.ts' 'a|b' src", 'grep -rn x .'],
    ...["find . -name '*.ts' -type f", 'git status --short', 'git diff HEAD~1 -- src', 'git log --oneline -5'],
    ...["sed -n '1,200p' src/a.ts", "sed -n '5,$p' src/a.ts", 'git branch --show-current'],
  ])('allows %s', (text) => expect(verdict(STARTER_RULES, command(text))).toBe('allow'));

  test.each([
    ...['rg --pre x y', 'rg --pre=x y', 'rg -nz x', 'rg -L x', 'rg --hostname-bin=x y', 'grep -R x .', 'grep -f/x y'],
    ...["find . -exec x '{}' +", 'find . -delete', 'find . -fprint x', 'find -L .', 'sort -o x y', 'tail -f x', 'ls *'],
    ...['git diff --output=x', 'git diff --outp=x', 'git log --ext-diff', 'git -c a=b status', 'git -C .. status'],
    ...['cat ../x', 'cat leak', 'cat out/../secret', 'cat ~/x', 'ls /', 'wc --files0-from=x', 'grep -e -- -R .'],
    ...["sed -n 'w x' a", "sed -n '1p;e x' a", 'sed -n 1p -i a', 'sed -n 1p -e wx a', 'sed -n 1p leak', 'git branch x'],
  ])('leaves %s to a person', (text) => expect(verdict(STARTER_RULES, command(text))).toBe('ask'));

  test('holds only in a folder that is the run’s own', () => {
    expect(verdict(STARTER_RULES, command('ls', outside))).toBe('ask');
    expect(verdict(STARTER_RULES, command('grep -r x .', home), { cwd: home })).toBe('ask');
    expect(verdict(STARTER_RULES, command('git log', inProject('src')), { cwd: inProject('src') })).toBe('ask');
    expect(verdict(STARTER_RULES, command('cat env:KEY'), { platform: 'win32' })).toBe('ask');
  });

  test('changes nothing and shows nothing from outside, when real programs run', () => {
    const word = fc.constantFrom(
      ...['.', '..', 'src', 'leak', 'out', 'out/..', 'out/../secret', 'code/a.ts', 'E', "''", '--', '-r', '-R', '-L'],
      ...['-n', '-e', '-l', '-f', '-follow', '-delete', '-fprint', '-print'],
    );
    const program = fc.constantFrom('ls', 'cat', 'head', 'tail', 'grep', 'grep -r', 'find', 'nl');
    const texts = fc.tuple(program, fc.array(word, { maxLength: 4 })).map((parts) => parts.flat().join(' '));
    const listing = () => execFileSync('find', [world.root], { encoding: 'utf8' });
    const before = listing();
    fc.assert(
      fc.property(texts, (text) => {
        fc.pre(verdict(STARTER_RULES, command(text)) === 'allow');
        const { stdout } = spawnSync('/bin/bash', ['-c', text], { cwd: project, env: world.env, input: '' });
        expect(String(stdout).replace(/ -> .*/g, '')).not.toMatch(/secret/i);
      }),
      { numRuns: 200 },
    );
    expect(listing()).toBe(before);
  });
});

describe('offers', () => {
  test.each([
    ['npm test -- a', prefix('npm test')],
    ['npm run build:web --watch', prefix('npm run build:web')],
    ['python -m pytest -q', prefix('python -m pytest')],
    ['git commit -m x', prefix('git commit')],
    ['git status -s', { ...prefix('git status'), readOnly: true }],
  ])('for %s include a prefix', (text, offer) => {
    expect(offersFor(command(`bash -lc ${quoted(text)}`), context)).toEqual([exact(text), offer]);
  });

  test.each([
    ...['node a.js', 'python -c x', 'bash a.sh', 'sudo ls', 'env ls', 'xargs ls', 'rm -rf x', 'npx x', 'npm exec x'],
    ...['npm run -s x', 'git -C x push', 'find . -delete', 'npm test && x'],
    ...['git grep x', 'git fetch', 'git difftool', 'git rebase main'],
  ])('for %s are the exact command alone', (text) => expect(offersFor(command(text), context)).toEqual([exact(text)]));

  test('for edits are their folder and the run’s, and never the home', () => {
    expect(offersFor(edit(inProject('code/a.ts')), context)).toEqual([edits(inProject('src')), edits(project)]);
    for (const path of [inProject('.git/config'), join(home, 'x')]) expect(offersFor(edit(path), context)).toEqual([]);
  });

  test('can be saved, and then cover their request', () => {
    const piece = fc.constantFrom(...' \n\'"\\;&$()`\u00a0', 'npm test ', 'ls ', 'bash -c ', 'git ', 'a');
    const platforms = fc.constantFrom<NodeJS.Platform>('linux', 'win32');
    fc.assert(
      fc.property(fc.array(piece), platforms, (pieces, platform) => {
        const request = command(pieces.join(''));
        for (const offer of offersFor(request, { ...context, platform })) {
          const saved = RuleDraft.parse(allow(offer));
          expect([validateDraft(saved, { platform, now: 0 }), verdict([saved], request, { platform })]).toEqual([
            null,
            'allow',
          ]);
        }
      }),
      { numRuns: 2000 },
    );
  });
});

test.each([
  [allow(prefix('npm test && x')), 'Leave out operators'],
  [allow(exact('echo "x')), 'quotes'],
  [allow(edits('src')), 'full path'],
  [allow(edits('/a/.git/hooks')), 'always go to a person'],
  [allow(prefix('ls'), { scope: { kind: 'project', folder: '~/a' } }), 'full path'],
  [allow(prefix('ls'), { expiresAt: 5 }), 'expiry'],
  [allow({ kind: 'prefix', prefix: 'rm', readOnly: true }), 'limited to reading'],
])('draft %# is refused with its reason', (draft, reason) => expect(validateDraft(draft, context)).toContain(reason));
