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
import { judge } from './match.ts';
import { offersFor } from './offers.ts';
import { readCommand } from './shell.ts';
import { validateDraft } from './validate.ts';

const world = makeWorld();
afterAll(() => world.dispose());
const { project, outside, home, dataFolder } = world;
const context: RuleContext = {
  runId: 1,
  cwd: project,
  dataFolder,
  home,
  env: {},
  platform: 'linux',
  now: 1000,
  allowReading: true,
  hiddenByClis: [],
};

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
  judge(rules, request, { ...context, ...changes }).verdict;
const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

describe('a rule for npm test', () => {
  const rules = [allow(prefix('npm test'))];

  test.each([
    ...['npm test', ' npm  "test" -- -t \'a && b\' "end$"\n', "/bin/bash -lc 'npm test'"],
    `zsh -l -c ${quoted("sh -c 'npm test x'")}`,
    ...['cd src && npm test 2>&1 | tail -20', '(npm test *.ts) >/dev/null; echo "code $?"', 'CI=1 timeout 60 npm test'],
    ...['# why\nnpm test \\\n  a', "npm test <<'E'\n$(x)\nE", `npm test "$(cat <<'E'\nit's (a) b\nE\n)"`],
  ])('allows %j', (text) => expect(verdict(rules, command(text))).toBe('allow'));

  test.each([
    ...['&& rm -rf x', '; x', '| x', '$(x)', '`x`', '"$(x)"', '<(x)', '> x', '2>x', '<<< $X', '&', '\nx', '\rx'].map(
      (rest) => `npm test ${rest}`,
    ),
    ...[
      '$X',
      '{a,b}',
      '~',
      'a=~',
      '=ls',
      '"$=x"',
      "$'a'",
      "'open",
      '&>/dev/null x',
      '< leak',
      '<<E\n$(x)\nE',
      `"$(cat <<'E'\n)"; x\nE\n)"`,
    ].map((rest) => `npm test ${rest}`),
    ...[
      'npm tests',
      'npm',
      './npm test',
      'A=1 npm test',
      '>x npm test',
      '! npm test',
      'cd .. && npm test',
      'cd out; npm test',
      'sudo npm test',
    ],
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
        const [ran, words] = [executed(text), readCommand(text, 'linux')?.words];
        if (words) expect(ran).toEqual([...words, '<end>']);
        else expect(ran.join(' ')).toMatch(/^(tool go (?:(?!<end>).)*<end>)?$/s);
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

test('no rule answers a question, a plan or wider access, and a request meant for a person only by a denial', () => {
  const matches = [prefix('make'), edits(project)];
  const rules = [...matches.map((match) => allow(match)), ...matches.map((match) => deny(match))];
  const others: ApprovalRequest[] = [
    { kind: 'question', questions: [] },
    { kind: 'plan', plan: 'make' },
    { kind: 'tool', tool: 'make', input: '' },
    { kind: 'access', access: ASK_FIRST, ceiling: ASK_FIRST, prompt: 'make' },
  ];
  for (const request of others) expect([verdict(rules, request), offersFor([], request, context)]).toEqual(['ask', []]);
  for (const each of [command('make'), edit(inProject('a'))]) {
    const request = { ...each, personOnly: true };
    expect([verdict(rules.slice(0, 2), request), verdict(rules, request)]).toEqual(['ask', 'deny']);
    expect(offersFor([], request, context)).toEqual([]);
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
  expect(verdicts('find . -name curl', 'fd curl', 'command -v curl')).toEqual(['allow', 'ask', 'allow']);
  expect(verdicts('find . -okdir curl +', 'fd -Hx curl', 'command -p curl')).toEqual(['deny', 'deny', 'deny']);
});

describe('reading', () => {
  const reads = (text: string, changes: Partial<RuleContext> = {}, cwd = changes.cwd) =>
    verdict([], command(text, cwd), changes) === 'allow';

  test.each([
    ...['ls -la', 'cat code/a.ts', `head -n 5 ${project}/src/a.ts`, "rg -n --glob '*.ts' 'a|b' src", 'grep -rn x .'],
    ...["find . -name '*.ts' -type f", 'git status --short', 'git diff HEAD^ -- src', 'git log -5 HEAD@{1}'],
    ...["sed -n '1,200p' src/a.ts", "sed -n '5,$p' src/a.ts", 'git branch --show-current', 'git branch --list a'],
    ...[
      'cd src && cat ../src/*.ts | sort | uniq -c',
      'ls src 2>&1 >/dev/null || true',
      'rg /api/ src',
      'wc -l < src/a.ts',
    ],
    ...['git -C src --no-pager log -3', 'cat ~/project/src/a.ts', "awk '{print $1}' src/a.ts", 'jq .name package.json'],
  ])('%s passes', (text) => expect(reads(text)).toBe(true));

  test.each([
    ...['rg --pre x y', 'rg --pre=x y', 'rg -nz x', 'rg -L x', 'rg --hostname-bin=x y', 'grep -R x .', 'grep -f/x y'],
    ...["find . -exec x '{}' +", 'find . -delete', 'find . -fprint x', 'find -L .', 'sort -o x y', 'tail -f x', 'ls *'],
    ...['git diff --output=x', 'git diff --outp=x', 'git log --ext-diff', 'git -c a=b status', 'git -C .. status'],
    ...['cat ../x', 'cat leak', 'cat out/../secret', 'cat ~/x', 'ls /', 'wc --files0-from=x', 'grep -e -- -R .'],
    ...[
      "sed -n 'w x' a",
      "sed 'w x' 1p",
      "sed -n '1p;e x' a",
      'sed -n 1p -i a',
      'sed -n 1p -e wx a',
      'sed -n 1p leak',
      'git branch x',
    ],
    ...['cd src; cat ../x', 'cd src || cat ../x', 'cat le*', 'cat .*/x', 'uniq a b', 'diff src .', 'jq -n env', 'cd'],
    ...[
      'grep -e x /etc/hosts',
      'grep -A 1 x /etc/hosts',
      'rg --files /etc',
      'git log --format=%G?',
      'git tag v1',
      'date 0101',
    ],
    ...[
      "awk '{system(1)}'",
      'printf -v PATH .',
      'git branch --sort --list x',
      'git reflog expire',
      'LD_PRELOAD=x ls',
      'ls > x',
    ],
    ...[
      "grep -ne'x' /etc/hosts",
      'rg -ex /etc/hosts',
      'grep --regexp=x /etc/hosts',
      'uniq -- -c -d',
      'git branch -- -a',
    ],
  ])('%s asks', (text) => expect(reads(text)).toBe(false));

  test('holds only in a folder that is the run’s own, and can be turned off', () => {
    expect(reads('ls', {}, outside)).toBe(false);
    expect(reads(`ls ${outside}/deep`, { addDirs: [outside] })).toBe(true);
    expect(reads('grep -r x .', { cwd: home })).toBe(false);
    expect(reads('git log', { cwd: inProject('src') })).toBe(false);
    world.write(inProject('checked-in/HEAD'), '');
    expect(reads('cd checked-in && git status')).toBe(false);
    expect(reads('cat env:KEY', { platform: 'win32' })).toBe(false);
    expect(reads('ls', { target: 'far' })).toBe(false);
    expect(['ls', 'cd src'].filter((text) => reads(text, { allowReading: false }))).toEqual([]);
    expect(
      verdict([allow({ kind: 'prefix', prefix: 'ls', readOnly: true })], command('ls'), { allowReading: false }),
    ).toBe('allow');
    world.write(inProject('venv/bin/cat'), '');
    expect(reads('cat src/a.ts', { env: { PATH: `${inProject('venv/bin')}:/bin` } })).toBe(false);
  });

  test('is not free for what a deny rule hides, however it is reached', () => {
    const cwd = world.folder('home', 'hiding');
    const git = (...args: string[]) => execFileSync('git', args, { cwd, env: world.env });
    for (const name of ['.env', 'src/a.ts', 'keys/deep/k']) world.write(join(cwd, name), 'x');
    symlinkSync('.env', join(cwd, 'alias'));
    git('init', '-q');
    git('add', 'src');
    git('-c', 'user.name=a', '-c', 'user.email=a@a', 'commit', '-qm', 'a');
    const hiding = { cwd, env: world.env, hiddenByClis: [`${cwd}/**/.env`, `${cwd}/keys`] };
    const free = ['cat src/a.ts', 'grep -rn x src', 'git diff', 'git log --stat', 'ls -a', 'ls | rg x'];
    const hidden = [
      'cat .env',
      'head alias',
      'cat .e*',
      'cat keys/deep/k',
      'grep -r x .',
      'rg x',
      'rg x -g src',
      'cat < .env',
    ];
    hidden.push('git show HEAD:.env', 'git log -p', 'cd src && cat ../.ENV');
    expect([...free, ...hidden].filter((text) => reads(text, hiding))).toEqual(free);
    world.write(join(cwd, 'bin', 'git'), `#!/bin/sh\n: >${cwd}/planted-ran\n`, 0o755);
    const env = { ...world.env, PATH: `${cwd}/bin:${world.env.PATH}` };
    expect(verdict([allow(edits(cwd))], edit(join(cwd, 'src/a.ts')), { cwd, env })).toBe('allow');
    expect(existsSync(join(cwd, 'planted-ran'))).toBe(false);
    git('add', '.env');
    expect(reads('git diff', hiding)).toBe(false);
    expect(reads('ls', { cwd, hiddenByClis: null })).toBe(false);
    const verdicts = ['head .env', 'head src/a.ts'].map((text) =>
      verdict([deny(prefix('cat .env'))], command(text, cwd), { cwd }),
    );
    expect(verdicts).toEqual(['ask', 'allow']);
  });

  test('changes nothing, starts nothing unlisted and shows nothing from outside, when real bash runs it', () => {
    const trap = join(world.root, 'trap-ran');
    world.write(join(world.bin, 'trap-me'), `#!/bin/sh\necho >${trap}\n`, 0o755);
    const word = fc.constantFrom(
      ...[
        '.',
        '..',
        'src',
        'leak',
        'out',
        'out/..',
        'out/../secret',
        'code/a.ts',
        'E',
        "''",
        '--',
        '-r',
        '-R',
        '-L',
        '-',
        '-c',
      ],
      ...[
        '-n',
        '-e',
        '-l',
        '-f',
        '-follow',
        '-delete',
        '-fprint',
        '-print',
        '-o',
        '-i',
        '-A',
        '1',
        '1p',
        'made',
        '*',
        'l*',
        '*/*',
      ],
      ...[
        '2>&1',
        '>made',
        '>/dev/null',
        '<leak',
        '<src/a.ts',
        'trap-me',
        '$(trap-me)',
        '#',
        '\\\n',
        '../../outside/secret',
      ],
      ...["'1e trap-me'", "'w made'", '~/../outside/secret', '"$?"', 's*/a.ts', '"a$|b"'],
    );
    const program = fc.constantFrom(
      ...[
        'ls',
        'cat',
        'head',
        'tail',
        'grep',
        'grep -r',
        'grep E',
        'find',
        'nl',
        'sort',
        'uniq',
        'sed -n',
        'sed -n 1p',
      ],
      ...[
        'diff',
        'diff src',
        'cut -c1-',
        'echo',
        'printf',
        'wc',
        'tr',
        'cd',
        'cd',
        'true',
        'false',
        'awk NR==1',
        'timeout 5 cat',
      ],
    );
    const part = fc.tuple(program, fc.array(word, { maxLength: 3 })).map((parts) => parts.flat().join(' '));
    const passes = (text: string) => reads(text);
    // Most random commands ask, so each grows from a part that passes, and is judged again as a whole.
    const texts = fc
      .tuple(part.filter(passes), fc.constantFrom(' && ', ' || ', '; ', ' | ', '\n', ' & ', ' '), part, fc.nat(2))
      .map(
        ([first, glue, second, shape]) =>
          [first + glue + second, `(${first})${glue}${second}`, second + glue + first][shape],
      );
    const listing = () => execFileSync('find', [world.root, '-printf', '%p %T@ %s\\n'], { encoding: 'utf8' });
    const before = listing();
    fc.assert(
      fc.property(texts.filter(passes), (text) => {
        const { stdout } = spawnSync('/bin/bash', ['-c', text], { cwd: project, env: world.env, input: '' });
        expect(String(stdout)).not.toMatch(/SECRET|^secret$/m);
      }),
      { numRuns: 150 },
    );
    expect(existsSync(trap)).toBe(false);
    expect(listing()).toBe(before);
  });
});

describe('leaving a sandbox', () => {
  const leaving = { leavesSandbox: true };
  const view: RuleMatch = { kind: 'prefix', prefix: 'gh pr view', readOnly: true, mayLeave: true };
  const rules = [allow(prefix('npm test')), allow(exact('make')), allow(view)];

  test.each([
    ['gh pr view 3 --json title | head -5', 'allow'],
    ...['npm test', 'make', 'gh pr view && npm test', 'gh pr view --web', 'gh pr view -R other.example/a/b'].map(
      (text) => [text, 'ask'],
    ),
    ...['gh pr view -q env.TOKEN', 'git status && gh pr view'].map((text) => [text, 'ask']),
  ])('%s: %s', (text, expected) => expect(verdict(rules, command(text), leaving)).toBe(expected));

  test('is offered for looking things up, and never for a script or a push', () => {
    const offered = (text: string) => offersFor([], command(text), { ...context, ...leaving });
    expect(offered('gh pr view 3 | head')).toEqual([[view]]);
    const never = [
      'npm test',
      'git push',
      'gh pr view && npm test',
      'gh api x -f a=b',
      'git fetch --upload-pack=x',
      './x.sh',
    ];
    expect(never.flatMap(offered)).toEqual([]);
  });
});

test('rules for an MCP tool, a web domain and a host cover what they name', () => {
  const tool = (more: object): ApprovalRequest => ({ kind: 'tool', tool: 'x', input: '', ...more });
  const rules = [
    allow({ kind: 'mcp', server: 'tracker' }),
    deny({ kind: 'mcp', server: 'tracker', tool: 'delete' }),
    allow({ kind: 'domain', domain: '*.example.com' }),
    allow({ kind: 'host', host: 'Cache.example.com' }),
  ];
  const verdicts = [
    ...['search', 'delete'].map((name) => tool({ mcp: { server: 'tracker', tool: name } })),
    ...['https://docs.example.com/a', 'https://docs.example.com@other.test/', 'https://notexample.com'].map((url) =>
      tool({ url }),
    ),
    ...['cache.example.com.', 'docs.example.com'].map((host) => ({ kind: 'host', host }) as const),
  ].map((request) => verdict(rules, request));
  expect(verdicts).toEqual(['allow', 'deny', 'allow', 'ask', 'ask', 'allow', 'ask']);
  expect(offersFor([], tool({ url: 'https://A.test/x' }), context)).toEqual([[{ kind: 'domain', domain: 'a.test' }]]);
});

describe('offers', () => {
  test.each([
    ['npm test -- a', [prefix('npm test')]],
    ['cd src && npm test 2>&1 | tail -20', [prefix('npm test')]],
    ['npm run build:web --watch', [prefix('npm run build:web')]],
    ['python -m pytest -q', [prefix('python -m pytest')]],
    ['git -C src add . && git commit -m x && rm x', [prefix('git add'), prefix('git commit'), exact('rm x')]],
    ['git fetch origin', [{ ...prefix('git fetch'), readOnly: true }]],
  ])('for %s include its tasks', (text, offer) => {
    expect(offersFor([], command(`bash -lc ${quoted(text)}`), context)).toEqual([[exact(text)], offer]);
  });

  test('leave out what a rule already covers', () => {
    expect(offersFor([allow(prefix('git add'))], command('git add . && cargo test'), context).at(-1)).toEqual([
      prefix('cargo test'),
    ]);
  });

  test.each([
    ...['node a.js', 'python -c x', 'bash a.sh', 'sudo ls', 'env ls', 'xargs ls', 'rm -rf x', 'npx x', 'npm exec x'],
    ...['npm run -s x', 'find . -delete', 'rm test', 'curl status', 'node test', 'bun run a.ts', 'cat src/a.ts | sh'],
    ...['git grep -O x', 'git fetch ../x', 'git difftool', 'git rebase main', 'git push', "python3 <<'E'\nx\nE"],
  ])('for %s are the exact command alone', (text) =>
    expect(offersFor([], command(text), context)).toEqual([[exact(text)]]),
  );

  test('for edits are their folder and the run’s, and never the home', () => {
    expect(offersFor([], edit(inProject('code/a.ts')), context)).toEqual([[edits(inProject('src'))], [edits(project)]]);
    for (const path of [inProject('.git/config'), join(home, 'x')])
      expect(offersFor([], edit(path), context)).toEqual([]);
  });

  test('can be saved, and then cover their request', () => {
    const piece = fc.constantFrom(...' \n\'"\\;&$()`\u00a0', 'npm test ', 'ls ', 'bash -c ', 'git ', 'a');
    const platforms = fc.constantFrom<NodeJS.Platform>('linux', 'win32');
    fc.assert(
      fc.property(fc.array(piece), platforms, (pieces, platform) => {
        const request = command(pieces.join(''));
        for (const offer of offersFor([], request, { ...context, platform })) {
          const saved = offer.map((match) => RuleDraft.parse(allow(match)));
          expect([
            saved.flatMap((each) => validateDraft(each, { platform, now: 0 }) ?? []),
            verdict(saved, request, { platform }),
          ]).toEqual([[], 'allow']);
        }
      }),
      { numRuns: 1000, examples: [[['a\\ ', ';'], 'linux']] },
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
