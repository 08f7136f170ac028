import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { AdapterExecutionContext, ServerAdapterModule, TranscriptEntry } from '@paperclipai/adapter-utils';
import { onTestFinished, vi } from 'vitest';
import { REPO, type World } from '../support/world.ts';

export const API_URL = 'http://paperclip.invalid';
/** Shaped like no known credential, so that only the run's own masking can hide it. */
export const TOKEN = 'made-up-run-pass-4711';

/** Loads a copy of the built package as Paperclip does, in a process that has the world's variables and no others. */
export async function installAdapter(world: World, edit = (source: string) => source) {
  const folder = join(world.root, 'adapter');
  cpSync(join(REPO, 'out', 'paperclip'), folder, { recursive: true });
  const read = (name: string) => readFileSync(join(folder, name), 'utf8');
  const { exports } = JSON.parse(read('package.json'));
  const entry = world.write(join(folder, exports['.']), edit(read(exports['.'])));

  for (const name of Object.keys(process.env)) vi.stubEnv(name, undefined);
  const env = { ...world.env, DISPLAY: '', PAPERCLIP_API_URL: API_URL };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());

  const adapter: ServerAdapterModule = (await import(pathToFileURL(entry).href)).createServerAdapter();
  const parser = {} as { parseStdoutLine(line: string, ts: string): TranscriptEntry[] };
  new Function('exports', 'module', read(exports['./ui-parser']))(parser, { exports: parser });

  /** The prompt template is the scripted model's script. */
  function wake(
    script: string,
    config: object = {},
    rest: Partial<AdapterExecutionContext> & { after?: unknown } = {},
  ) {
    const entries: TranscriptEntry[] = [];
    const sessionParams = adapter.sessionCodec?.deserialize(rest.after) ?? null;
    const result = adapter.execute({
      runId: 'heartbeat-1',
      agent: { id: 'agent-1', companyId: 'company-1', name: 'Ada', adapterType: adapter.type, adapterConfig: config },
      runtime: { sessionId: null, sessionParams, sessionDisplayId: null, taskKey: null },
      config: { provider: 'codex', cwd: world.project, promptTemplate: script, ...config },
      context: {},
      async onLog(_stream, chunk) {
        entries.push(...chunk.split('\n').flatMap((line) => parser.parseStdoutLine(line, 'now')));
      },
      ...rest,
    });
    const said = (kind: string) =>
      entries.flatMap((entry) => (entry.kind === kind && 'text' in entry ? [entry.text] : [])).join('');
    let hasEnded = false;
    void result.then(() => {
      hasEnded = true;
    });
    return Object.assign(result, { entries, said, hasEnded: () => hasEnded });
  }

  const check = (config: object, rest: Pick<AdapterExecutionContext, 'executionTarget'> = {}) =>
    adapter.testEnvironment({ companyId: 'c', adapterType: 'belay', config: { ...config }, ...rest });
  return { adapter, parser, wake, check };
}
