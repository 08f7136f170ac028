import type { RunEvent } from '../../shared/event.ts';
import type { Conversation } from '../../shared/history.ts';
import { withAttachmentNames } from '../../shared/message.ts';
import { fenced, oneLine, stripControls } from '../../shared/text.ts';
import { asideText } from '../../shared/transcript/aside.ts';
import { formatEstimate } from '../../shared/usage.ts';

// Whatever a user or an agent wrote goes in a fence or is escaped, so it can become no HTML, image, link or heading.

function codeBlock(text: string, language = 'text'): string {
  return `${fenced(stripControls(text), language)}\n\n`;
}

/** A code span: some viewers make a link of an address even where its punctuation is escaped. */
function inline(text: string): string {
  return `\`${oneLine(text.replaceAll('`', "'"), 500) || ' '}\``;
}

export function markdownHeading({
  title,
  provider,
  conversationId,
  cwd,
  startedAt,
  status,
  usage,
  parentId,
}: Conversation): string {
  const facts = {
    Provider: provider,
    Conversation: conversationId,
    Folder: cwd,
    Started: new Date(startedAt).toISOString(),
    Status: status,
    Tokens: `${usage.inputTokens} in, ${usage.outputTokens} out`,
    'Estimated cost': formatEstimate(usage) ?? null,
  };
  const lines = Object.entries(facts).flatMap(([name, value]) => (value ? `- ${name}: ${inline(value)}\n` : []));
  return `# ${parentId === null ? '' : 'Sub-agent: '}${inline(title)}\n\n${lines.join('')}\n`;
}

export function markdownOf(event: RunEvent): string {
  const block = (label: string, text = '', language?: string): string =>
    `**${event.agentId ? 'Sub-agent: ' : ''}${label}**\n\n${text.trim() ? codeBlock(text, language) : ''}`;
  switch (event.type) {
    case 'prompt':
      return `## Prompt\n\n${codeBlock(withAttachmentNames(event))}`;
    case 'queued-prompt':
      return block('Queued prompt', withAttachmentNames(event));
    case 'dropped-prompt':
      return block('A queued prompt was removed');
    case 'todos':
    case 'image':
    case 'rewound':
      return block('Notice (info)', asideText(event));
    case 'text':
      return block('Message', event.text);
    case 'reasoning':
      return block('Reasoning', event.text);
    case 'plan':
      return block('Plan', event.text);
    case 'tool-call':
      return block(`Tool call (${event.kind})`, event.title);
    case 'tool-output':
      return block('Output so far', event.text);
    case 'tool-result':
      return block(`Result (${event.status}${event.exitCode ? `, exit code ${event.exitCode}` : ''})`, event.output);
    case 'diff':
      return event.changes
        .map(({ kind, path, diff }) => block(`Change (${kind}) ${inline(path)}`, diff, 'diff'))
        .join('');
    case 'sub-agent':
      return block(`Sub-agent ${inline(event.name ?? event.id)} (${event.state})`);
    case 'approval':
      return block('Asked for approval', event.summary);
    case 'decision':
      return block(`Decision by ${inline(event.by)} (${event.outcome})`, event.message);
    case 'notice':
      return block(`Notice (${event.level})`, event.text);
    case 'turn-end':
      return block(`End of turn (${event.status})`, event.error?.message);
    case 'usage':
    case 'unknown':
      return '';
  }
}
