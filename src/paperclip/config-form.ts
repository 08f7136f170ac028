import type { ConfigFieldOption, ConfigFieldSchema } from '@paperclipai/adapter-utils';
import { ApprovalMode, Sandbox } from '../shared/access.ts';
import type { Config } from './config.ts';

type Field = Omit<ConfigFieldSchema, 'key'> & { hint: string };

export function optionsOf(values: readonly string[]): ConfigFieldOption[] {
  return values.map((value) => ({ value, label: value }));
}

const FIELDS: Record<keyof Config, Field> = {
  provider: {
    label: 'Provider',
    type: 'combobox',
    hint: 'The agent CLI, by its id in Belay. Empty means the one that offers the model, or the only one installed.',
  },
  agent: { label: 'Role', type: 'text', hint: "A role of Belay's, such as worker, or one of the CLI's own agents." },
  model: { label: 'Model', type: 'text', hint: "A model of that provider. Empty or auto means the CLI's own." },
  effort: { label: 'Effort', type: 'text', hint: 'Reasoning effort, such as low, medium or high.' },
  cwd: { label: 'Folder', type: 'text', hint: 'An absolute path, for tasks with no workspace or on a target.' },
  sandbox: {
    label: 'Sandbox',
    type: 'select',
    options: [{ value: '', label: "workspace-write, or the role's own" }, ...optionsOf(Sandbox.options)],
    hint: "Access above Paperclip's ceiling in Belay waits for a person at every heartbeat.",
  },
  approvals: {
    label: 'Approvals',
    type: 'select',
    options: optionsOf(ApprovalMode.options),
    default: 'ask',
    hint: "ask: writes and commands go to Belay's rules, then to a person. auto: works unasked inside the sandbox.",
  },
  target: {
    label: 'Target',
    type: 'combobox',
    hint: "A target or pool in Belay's Settings. Empty means this computer.",
  },
  disableSlashCommands: {
    label: 'Disable slash commands',
    type: 'toggle',
    default: true,
    hint: 'Keeps the CLI from acting on a /command at the start of the prompt template.',
  },
  instructionsFilePath: {
    label: 'Instructions file',
    type: 'text',
    hint: "Standing instructions on Paperclip's computer, up to 512 KiB.",
  },
  promptTemplate: {
    label: 'Prompt template',
    type: 'textarea',
    hint: 'Replaces the opening of the prompt. Takes {{agent.name}}, {{context.taskId}} and the like. Paperclip accepts it only once the agent exists.',
  },
  timeoutSec: {
    label: 'Timeout (seconds)',
    type: 'number',
    hint: "Seconds of work, not of waiting for a person. 0 means no limit, and empty means Belay's setting.",
  },
  graceSec: {
    label: 'Grace (seconds)',
    type: 'number',
    hint: "How long the CLI may take to exit after its turn. Empty means Belay's setting.",
  },
};

export function configFields(options: Partial<Record<string, ConfigFieldOption[]>>): ConfigFieldSchema[] {
  return Object.entries(FIELDS).map(([key, field]) => ({ key, options: options[key], ...field }));
}

/** For Paperclip's agents that hire other agents. */
export const CONFIGURATION_DOC: string = [
  '# belay agent configuration',
  '',
  "Runs a coding agent through Belay, under Belay's ceiling, rules and approval inbox.",
  '',
  ...configFields({}).map(({ key, type, options, hint }) => {
    const values = options?.map(({ value }) => value).filter(Boolean);
    return `- ${key} (${values?.join(' | ') ?? type}): ${hint}`;
  }),
].join('\n');
