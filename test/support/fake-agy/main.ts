// A stand-in for Google's `agy`, which cannot be installed in CI. It follows the CLI's documentation, its changelog
// and what other integrators have recorded, including the behaviour that changed between versions.
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { acpSession } from './acp-mode.ts';
import * as machine from './machine.ts';
import { defaultMode, type Launch, loadHooks } from './permissions.ts';
import { envelope, streamSession } from './print-mode.ts';

const { setup, since, print, log, savedSettings } = machine;
const [text, flag] = [{ type: 'string' }, { type: 'boolean' }] as const;

log('launches', process.argv.slice(2));
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    version: flag,
    print: { ...text, short: 'p' },
    'input-format': text,
    'output-format': text,
    conversation: text,
    model: text,
    effort: text,
    agent: text,
    mode: text,
    sandbox: flag,
    'add-dir': { ...text, multiple: true },
    'print-timeout': text,
    'disable-slash-commands': flag,
    'dangerously-skip-permissions': flag,
    settings: text,
    project: text,
    'new-project': flag,
    login: flag,
    json: flag,
  },
});
const [subcommand] = positionals;

function usageError(message: string): never {
  console.error(message);
  process.exit(2);
}

function fail(error: string, code = 1): never {
  console.error(`error: ${error}`);
  const result = envelope({ error });
  print(values['output-format'] === 'stream-json' ? { event: 'result', result } : result);
  process.exit(code);
}

function answer(name: string, data: object, rows: string[] = []) {
  if (values['output-format'] === 'json') print(envelope({ command: { name, data } }));
  else console.log(rows.join('\n'));
}

function chosenModel() {
  const { model = 'gemini-3.1-pro', effort } = values;
  const efforts = machine.FAMILIES[model]?.efforts ?? [];
  const level = effort ?? (since('1.3.4') || !values.model ? efforts.at(-1) : undefined);
  const slug = efforts.length > 0 ? `${model}-${level}` : model;
  if (!machine.MODELS.some(({ id }) => id === slug)) fail(`unknown model "${model}"`);
  if (effort && !slug.endsWith(`-${effort}`)) fail(`--effort ${effort} conflicts with model "${model}"`);
  return slug;
}

function quota() {
  if (machine.usesApiKey) fail('/usage failed: not available with a Gemini API key', 2);
  const bucket = (window: string, remaining_fraction: number, reset_time: string) => ({
    window,
    remaining_fraction,
    reset_time,
  });
  return [
    { name: 'Gemini Models', buckets: [bucket('weekly', 0.75, '2030-01-02T03:04:05Z')] },
    { name: 'Other models', buckets: [bucket('5h', 1, '1970-01-01T00:00:00Z')] },
  ];
}

if (values.settings && !since('1.5.8')) usageError('flag provided but not defined: -settings');
const settings: machine.Settings = {
  ...savedSettings,
  ...(values.settings && machine.readJson<object>(values.settings)),
};
const launch: Launch = {
  roots: [...new Set([process.cwd(), ...(values['add-dir'] ?? [])])],
  settings,
  mode: values.mode ?? defaultMode(settings),
  sandbox: values.sandbox ?? false,
  skipPermissions: values['dangerously-skip-permissions'] ?? false,
  headless: subcommand !== 'acp',
};
const slashCommands = !values['disable-slash-commands'] && !settings.disableSlashCommands;

if (values.version) console.log(setup.version);
else if (subcommand === 'models') {
  if (setup.offline || !machine.hasCredential) {
    console.error(setup.offline ? 'Error: dial tcp: no such host' : 'Error: Please sign in to view available models.');
    process.exit(1);
  }
  const { MODELS } = machine;
  answer(
    'models',
    { models: MODELS },
    MODELS.map(({ id, label }) => `${id}\t${label}`),
  );
} else if (subcommand === 'agents') answer('agents', { agents: machine.agentNames() }, machine.agentNames());
else if (subcommand === 'plugin') {
  if (values.json && !since('1.3.4')) usageError('flag provided but not defined: -json');
  print(machine.entries(join(machine.CONFIG, 'plugins')).map((path) => ({ name: basename(path), enabled: true })));
} else if (subcommand === 'acp') {
  if (!since('1.5.0')) usageError('Prompts are read only from -p/--print, -i/--prompt-interactive, or stdin');
  if (values.model || values.mode || values.settings || values.project) usageError('flag provided but not defined');
  acpSession({ ...launch, mode: settings.agentMode || 'default' }, values.agent);
} else if (!machine.hasCredential) {
  log('browser', 'opened');
  fail('authentication failed or timed out');
} else if (values.print !== undefined) {
  if (slashCommands && values.print === '/usage') answer('usage', { groups: quota() });
  else if (slashCommands && values.print === '/hooks') answer('hooks', { hooks: loadHooks(launch) });
  else {
    log('requests', { body: { history: [values.print] } });
    print(envelope({ response: 'That was a paid turn.' }));
  }
} else if (values['input-format'] === 'stream-json' && values['output-format'] === 'stream-json' && since('1.1.15')) {
  const known = machine.agentNames().includes(values.agent ?? '');
  if (values.agent && !known && since('1.3.4')) fail(`unknown agent "${values.agent}"`);
  const project = values['new-project'] ? 'new' : values.project;
  const details = { model: chosenModel(), agent: known ? values.agent : undefined, project, roots: launch.roots };
  await streamSession(launch, { conversationId: values.conversation, slashCommands, details });
} else usageError('The fake has no interactive mode');
