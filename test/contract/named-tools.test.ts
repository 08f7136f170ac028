import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tinyMcpServer } from '../support/fixtures/codex.ts';
import { geminiFixture, writeGeminiSettings } from '../support/fixtures/gemini.ts';
import { opencodeFixture } from '../support/fixtures/opencode.ts';
import { useFixture } from '../support/host.ts';

const { command, args } = tinyMcpServer();

test('Gemini CLI names the server and the tool of an MCP call, for rules', async () => {
  const { world, start, decide } = await useFixture(geminiFixture, (each) => {
    writeGeminiSettings(each, { mcpServers: { tiny: { command, args } } });
    each.writeSettings({ trustedFolders: [each.project] });
  });
  const { id } = await start({ prompt: `mcp: mcp_tiny_touch ${JSON.stringify({ path: join(world.outside, 'a') })}` });
  expect((await decide(id, { verdict: 'deny' })).request).toMatchObject({ mcp: { server: 'tiny', tool: 'touch' } });
});

test('OpenCode names an MCP tool and the address of a page, for rules', async () => {
  const { world, start, decide, settle, call } = await useFixture(opencodeFixture, (each) => {
    const mcp = { 'my.tiny': { type: 'local', command: [command, ...args] } };
    each.write(join(each.home, '.config', 'opencode', 'opencode.json'), JSON.stringify({ mcp }));
  });
  const prompt = `mcp: my_tiny_touch ${JSON.stringify({ path: join(world.outside, 'a') })}`;
  const { id } = await start({ prompt, keepOpen: true });
  expect((await decide(id, { verdict: 'deny' })).request).toMatchObject({ mcp: { server: 'my.tiny', tool: 'touch' } });
  await settle(id);
  const url = 'http://docs.invalid/page';
  await call('runs.send', { id, prompt: `mcp: webfetch ${JSON.stringify({ url, format: 'text' })}` });
  expect((await decide(id, { verdict: 'deny' })).request).toMatchObject({ url });
});
