import fc from 'fast-check';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml, stringify } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { CLIENTS } from './clients.ts';
import { entryOf, withEntry, withoutEntry } from './config-text.ts';
import { type Bridge, diffEntries } from './entry.ts';

const { codex, cursor, opencode, zed } = CLIENTS;
const launcher = '/home/a/.belay/bin/belay';
const bridge: Bridge = { platform: 'linux', launcher, dataFolder: '/home/a/.belay', isDefaultFolder: true };
const moved: Bridge = { ...bridge, launcher: '/data/bin/belay', dataFolder: '/data', isDefaultFolder: false };

/** Whether `after` is `before` with characters added and none taken away. */
function onlyAdds(before: string, after: string) {
  let matched = 0;
  for (let index = 0; index < after.length; index++) if (after[index] === before[matched]) matched++;
  return matched === before.length;
}

describe('JSON', () => {
  test("follows the file's indentation, line ends and trailing commas", () => {
    const text = '\ufeff// mine\r\n{\r\n\t"context_servers": {\r\n\t\t"a": { "x": 1 }, // why\r\n\t},\r\n}\r\n';
    const entry = `"belay": {\n\t"command": "${launcher}",\n\t"args": [\n\t\t"mcp"\n\t],\n\t"timeout": 600\n},`;
    const connected = withEntry(zed, bridge, text);
    expect(connected).toBe(text.replace('// why', `// why${`\n${entry}`.replaceAll('\n', '\r\n\t\t')}`));
    expect(withoutEntry(zed, connected, false)).toBe(text);
  });

  test('keeps the comments around an entry that it removes', () => {
    const text = '{"mcpServers": {\n  // first\n  "belay": {} /* a, b */, // second\n  "b": {}\n}}';
    expect(withoutEntry(cursor, text, true)).toBe(
      '{"mcpServers": {\n  // first\n  /* a, b */ // second\n  "b": {}\n}}',
    );
  });

  test('edits the duplicate key that counts, and removes every copy', () => {
    const text = '{"mcpServers": {"belay": {"command": "a"}, "belay": {"command": "b"}}}';
    expect(JSON.parse(withEntry(cursor, bridge, text)).mcpServers.belay.command).toBe(launcher);
    expect(withoutEntry(cursor, text, false)).toBe('{"mcpServers": {}}');
  });

  test("repairs an entry and keeps the user's keys, options, timeout and comments", () => {
    const text = `{"mcp": {"belay": {
      "command": ["/old/belay", "mcp", "--tools", "antigravity"], // by hand
      "timeout": 5, "environment": {"KEY": "k"}
    }}}`;
    const connected = withEntry(opencode, moved, text);
    expect(connected).toContain('// by hand');
    expect(entryOf(opencode, connected)).toEqual({
      type: 'local',
      command: ['/data/bin/belay', 'mcp', '--tools', 'antigravity'],
      timeout: 5,
      enabled: true,
      environment: { KEY: 'k', BELAY_HOME: '/data' },
    });
  });

  test.each([
    ['{\n  "a": "secret"\n  "b": 1\n}', 'line 3, column 3: comma expected'],
    ['{\r\n  "a": {', 'line 2, column 9: close brace expected'],
    ['[]', 'line 1, column 1: the content must be an object'],
    ['{"mcpServers": []}', 'line 1, column 16: "mcpServers" must be an object'],
    ['{"mcpServers": {"belay": 1}}', 'line 1, column 26: "belay" must be an object'],
    ['{"mcpServers": {"belay": {"url": "x"}}}', 'its "belay" entry is a remote server, which needs another name'],
  ])('refuses %j', (text, reason) => {
    expect(() => withEntry(cursor, bridge, text)).toThrow(new Error(reason));
  });

  const gap = fc.constantFrom('', ' ', '\n', '\n  ', '\r\n\t', ' /* keep, } */ ', ' // keep, "belay": {\n');
  const objectOf = (properties: fc.Arbitrary<string[]>) =>
    fc.tuple(properties, fc.infiniteStream(gap), fc.boolean()).map(([list, gaps, trailingComma]) => {
      const next = () => gaps.next().value;
      const body = list.map((property) => next() + property + next()).join(',');
      return `{${body}${trailingComma && body ? ',' : ''}${next()}}`;
    });
  const others = ['"a": {"env": {"K": "//,}"}}', '"b": {}', '"belay2": {"args": [1.0]}'];
  const fileOf = (servers: string[]) =>
    objectOf(
      objectOf(fc.shuffledSubarray(servers)).chain((list) => fc.shuffledSubarray([...others, `"mcpServers": ${list}`])),
    );
  const comments = (text: string) => text.match(/keep/g)?.length;

  test('connecting only adds, is idempotent, and can be undone', () => {
    fc.assert(
      fc.property(fileOf(others), (text) => {
        const connected = withEntry(cursor, moved, text);
        expect(parseJsonc(connected).mcpServers.belay.command).toBe(moved.launcher);
        expect(onlyAdds(text, connected)).toBe(true);
        expect(withEntry(cursor, moved, connected)).toBe(connected);
        const undone = withoutEntry(cursor, connected, !text.includes('mcpServers'));
        expect(undone.replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
      }),
      { numRuns: 500 },
    );
  });

  test('an entry anywhere in the list is repaired or removed with every comment kept', () => {
    fc.assert(
      fc.property(fileOf([...others, '"belay": {"command": "old"}']), (text) => {
        const removed = withoutEntry(cursor, text, true);
        expect(parseJsonc(removed).mcpServers?.belay).toBeUndefined();
        expect(comments(removed)).toBe(comments(text));
        expect(comments(withEntry(cursor, moved, text))).toBe(comments(text));
      }),
      { numRuns: 500 },
    );
  });
});

describe('TOML', () => {
  test.each([
    ['tables', '[mcp_servers.belay]\ncommand = "old" # why\ncwd = "/x"\n\n[mcp_servers.belay.env]\nKEY = "k"\n'],
    ['a sub-table first', '[mcp_servers.belay.env]\nKEY = "k" # why\n[mcp_servers.belay]\ncwd = "/x"\n'],
    ['quoted keys', `[ "mcp_servers" . 'belay' ] # why\n  cwd = '/x'\n  env = { KEY = "k" }\n`],
    ['an inline table', '[mcp_servers]\nbelay = { cwd = "/x", env = { KEY = "k" } } # why\n'],
    ['dotted keys', 'mcp_servers.belay.cwd = "/x" # why\nmcp_servers.belay.env.KEY = "k"\n'],
  ])('repairs and removes an entry written with %s', (_name, entry) => {
    const rest = '# about the next\n[mcp_servers.other]\ncommand = "x"\n';
    const connected = withEntry(codex, moved, entry + rest);
    expect(connected).toContain('# why');
    expect(connected.endsWith(rest)).toBe(true);
    expect(entryOf(codex, connected)).toMatchObject({
      command: '/data/bin/belay',
      required: true,
      cwd: '/x',
      env: { KEY: 'k', BELAY_HOME: '/data' },
    });
    expect(withoutEntry(codex, connected, true).replace('[mcp_servers]\n', '')).toBe(rest);
  });

  test("adds to the user's forwarded variables", () => {
    const text = '[mcp_servers.belay]\nenv_vars = [\n  "MINE",\n  "DISPLAY",\n]\n';
    const names = entryOf(codex, withEntry(codex, bridge, text))?.env_vars as string[];
    expect(names.slice(0, 3)).toEqual(['MINE', 'DISPLAY', 'WAYLAND_DISPLAY']);
  });

  test.each([
    ['key = "secret"\nmodel = \n', /^line 2, column 9: [^\n]+$/],
    ['a = 1\n[[mcp_servers]]\n', /^line 2, column 1: mcp_servers must be a table$/],
    ['mcp_servers = { a = { command = "x" } }\n', /^line 1, column 1: mcp_servers is an inline table/],
  ])('refuses %j', (text, reason) => {
    expect(() => withEntry(codex, bridge, text)).toThrow(reason);
  });

  const awkward = fc.shuffledSubarray([
    '# [mcp_servers.belay]\n',
    '\n',
    'basic = """\n[mcp_servers.belay]\ncommand = "x" \\""" """""\n',
    "literal = '''\n[mcp_servers.belay]\\'''\n",
    'list = [\n  [1], # ]\n  { a = "=" },\n]\n',
    'numbers = [9007199254740993, 1.0, nan, 1979-05-27 07:32:00Z]\n',
    `["a=b".'#']\n`,
    '[mcp_servers.belay2]\n',
    '[[hooks]]\n',
  ]);

  test('connecting and disconnecting gives the same bytes back', () => {
    const style = fc.record({ bom: fc.boolean(), crlf: fc.boolean(), lastBreak: fc.boolean() });
    fc.assert(
      fc.property(awkward, style, (parts, { bom, crlf, lastBreak }) => {
        const body = lastBreak ? parts.join('') : parts.join('').trimEnd();
        const text = (bom ? '\ufeff' : '') + (crlf ? body.replaceAll('\n', '\r\n') : body);
        const connected = withEntry(codex, moved, text);
        expect(connected.startsWith(text)).toBe(true);
        if (text.includes('\r')) expect(connected).not.toMatch(/[^\r]\n/);
        expect(withEntry(codex, moved, connected)).toBe(connected);
        expect(withoutEntry(codex, connected, true)).toBe(text);
      }),
      { numRuns: 300 },
    );
  });

  test('any path and any other setting survive', () => {
    const word = fc.string({ unit: 'binary', maxLength: 12 });
    fc.assert(
      fc.property(word, word, word, (path, key, value) => {
        const text = stringify({ other: { [key]: value } });
        const connected = withEntry(codex, { ...moved, launcher: path }, text);
        expect(parseToml(connected)).toMatchObject({ mcp_servers: { belay: { command: path } } });
        expect(withoutEntry(codex, connected, true)).toBe(text);
      }),
    );
  });
});

test('Windows runs the launcher through cmd, and has no desktop variables', () => {
  const windows: Bridge = { ...bridge, platform: 'win32', launcher: 'C:\\Users\\A (B)\\.belay\\bin\\belay.cmd' };
  const connected = withEntry(codex, windows, '');
  expect(entryOf(codex, connected)).toMatchObject({
    command: 'cmd',
    args: ['/d', '/c', 'call', windows.launcher, 'mcp'],
    env_vars: expect.not.arrayContaining(['DISPLAY']),
  });
  expect(withEntry(codex, windows, connected)).toBe(connected);
});

test("a diff hides the values of the user's variables", () => {
  const before = { command: 'old', env: { KEY: 'secret' } };
  expect(diffEntries(codex, before, { ...before, command: 'new' })).toBe(
    '  [mcp_servers.belay]\n- command = "old"\n+ command = "new"\n  env = { KEY = "…" }\n',
  );
});
