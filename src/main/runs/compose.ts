import { randomUUID } from 'node:crypto';
import { abilitiesOf } from '../../shared/abilities.ts';
import type { AttachmentSource } from '../../shared/attachment-source.ts';
import { type Message, type MessagePart, parseCommand } from '../../shared/message.ts';
import type { Run } from '../../shared/run.ts';
import type { Caller } from '../callers/caller.ts';
import type { Provider } from '../providers/provider.ts';
import { readAttachedFile } from './attached-files.ts';
import { readAttachments } from './attachments.ts';
import type { RunParts } from './parts.ts';

export interface Wording {
  prompt?: string;
  attachments?: AttachmentSource[];
  command?: boolean;
}

/** Makes the message that a caller has worded for a run, or throws why its provider could not take it. */
export async function composeMessage(
  { providers, machines, runs }: RunParts,
  { prompt, attachments = [], command }: Wording,
  to: Pick<Run, 'provider' | 'target'> & { cwd?: string },
  caller: Caller,
): Promise<Message> {
  const provider = providers.get(to.provider);
  const words: MessagePart[] = [];
  if (command) words.push(commandPart(prompt ?? '', attachments.length > 0, provider, caller));
  else if (prompt !== undefined) words.push({ type: 'text', text: prompt });
  const attached = await readAttachments(attachments, provider, async (path) => {
    const sender = caller.runId === undefined ? undefined : runs.requireWorking(caller.runId);
    const machine = await machines.get(sender?.target);
    const folder = to.target === machine.target ? to.cwd : undefined;
    return readAttachedFile(path, { caller, sender, machine, folder });
  });
  return { id: randomUUID(), parts: [...words, ...attached] };
}

function commandPart(prompt: string, hasAttachments: boolean, provider: Provider, caller: Caller): MessagePart {
  // A CLI carries out some of its commands with no request that Belay could hold.
  if (!caller.rights.has('manage')) throw new Error("Only Belay's window may run a CLI's own command.");
  const call = parseCommand(prompt);
  if (!call) throw new Error('A command starts with / and its name.');
  const { compact, commands } = abilitiesOf(provider.label, provider.capabilities);
  const ability = call.name === 'compact' ? compact : commands;
  if (ability.how === 'none') throw new Error(ability.note);
  if (hasAttachments) throw new Error('A command takes no attachments. Send them in a message of their own.');
  return call;
}
