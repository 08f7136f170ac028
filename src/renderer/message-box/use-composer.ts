import { useEffect, useRef, useState } from 'react';
import type { AttachmentSource } from '../../shared/attachment-source.ts';
import { messageOf } from '../../shared/failure.ts';
import { parseCommand } from '../../shared/message.ts';
import { call } from '../host/connection.ts';
import {
  addAttachments,
  attachmentDrafts,
  type DraftAttachment,
  markSent,
  messageDrafts,
  removeAttachments,
} from '../stores/message-drafts.ts';
import { useProviderLabel } from '../stores/providers.ts';
import { readAttachment } from './attachments.tsx';

/** One of Belay's own commands. */
export interface BoxCommand {
  name: string;
  description: string;
  argumentHint?: string;
  /** Why it cannot be used here and now. */
  refusal?: string;
  /** What its argument may be. */
  choices?(): Promise<{ name: string; description: string }[]>;
  /** Whether what follows it is a message, which stays in the box. */
  keepsArguments?: boolean;
  /** Without this, it goes to the agent as a command. */
  run?(args: string): unknown;
}

/** Whose commands and files are offered, and who must be able to take an attachment. */
export interface Addressee {
  provider: string;
  cwd: string;
  target?: string;
}

export interface Outgoing {
  prompt: string;
  attachments: AttachmentSource[];
  command: boolean;
}

/** Sends a message. If it began a run, returns that run's id. */
export type Deliver = (message: Outgoing) => Promise<number | undefined>;

interface Problem {
  text: string;
  /** Set when all that is wrong is a leading slash that names no command. */
  isUnknownCommand?: boolean;
}

export interface Composer {
  key: string;
  to: Addressee;
  commands: BoxCommand[];
  text: string;
  attachments: DraftAttachment[];
  isEmpty: boolean;
  busy: boolean;
  problem: Problem | undefined;
  write(text: string): void;
  attach(files: File[]): void;
  /** Carries out the command that is typed, or else delivers the draft. On any failure the draft stays. */
  submit(deliver: Deliver): void;
  /** Lets the present text through as prose, though it begins like a command. */
  allowAsText(): void;
}

/** The state of a message box, apart from how it looks and what sending means. */
export function useComposer(key: string, to: Addressee, commands: BoxCommand[]): Composer {
  const { text } = messageDrafts.use(key);
  const attachments = attachmentDrafts.use(key).list;
  const providerLabel = useProviderLabel(to.provider);
  const [problem, setProblem] = useState<Problem>();
  const [busy, setBusy] = useState(false);
  /** For each batch of files that is still being read: whether all of it was taken. */
  const reading = useRef(new Set<Promise<boolean>>());

  const allowedAsText = useRef<string>(undefined);
  // What one folder or provider refused says nothing of the next.
  useEffect(() => setProblem(undefined), [to.provider, to.cwd, to.target]);

  async function take(files: File[]): Promise<boolean> {
    const results = await Promise.allSettled(files.map((file) => readAttachment(file, to.provider)));
    addAttachments(
      key,
      results.flatMap((result) => (result.status === 'fulfilled' ? result.value : [])),
    );
    const refusals = results.flatMap((result) => (result.status === 'rejected' ? messageOf(result.reason) : []));
    setProblem(refusals.length > 0 ? { text: refusals.join('\n') } : undefined);
    return refusals.length === 0;
  }

  function attach(files: File[]): void {
    const batch = take(files).finally(() => reading.current.delete(batch));
    reading.current.add(batch);
  }

  async function send(deliver: Deliver): Promise<void> {
    // Enter may follow a paste at once. The message must not leave without what was pasted.
    if ((await Promise.all(reading.current)).includes(false)) return;
    const prompt = messageDrafts.get(key).text;
    const sent = attachmentDrafts.get(key).list;
    if (prompt.trim() === '' && sent.length === 0) return;
    setProblem(undefined);

    const typed = prompt === allowedAsText.current ? null : parseCommand(prompt);
    const own = commands.find(({ name }) => name === typed?.name);
    if (own?.refusal) throw new Error(own.refusal);
    if (typed && own?.run) {
      await own.run(typed.args);
      return markSent(key, own.keepsArguments && typed.args ? prompt.slice(0, prompt.lastIndexOf(typed.args)) : prompt);
    }
    if (typed && !own) {
      const why = await call('runs.commands', to).then(
        (known) => !known.some(({ name }) => name === typed.name) && `${providerLabel} has no command /${typed.name}.`,
        (error: unknown) => `The commands of ${providerLabel} cannot be listed. ${messageOf(error)}`,
      );
      if (why) return setProblem({ text: `Not sent. ${why}`, isUnknownCommand: true });
    }
    const attachments = sent.map(({ source }) => source);
    const startedRunId = await deliver({ prompt, attachments, command: typed !== null });
    allowedAsText.current = undefined;
    removeAttachments(key, sent);
    markSent(key, prompt, startedRunId);
  }

  // Not `busy`, which is as old as the render that made a handler.
  const isSending = useRef(false);
  function submit(deliver: Deliver): void {
    if (isSending.current) return;
    isSending.current = true;
    setBusy(true);
    send(deliver)
      .catch((error: unknown) => setProblem({ text: `Not sent. ${messageOf(error)}` }))
      .finally(() => {
        isSending.current = false;
        setBusy(false);
      });
  }

  function write(next: string): void {
    messageDrafts.edit(key, { text: next });
    if (problem?.isUnknownCommand || next === '') setProblem(undefined);
  }

  function allowAsText(): void {
    allowedAsText.current = text;
  }

  const isEmpty = text.trim() === '' && attachments.length === 0;
  return { key, to, commands, text, attachments, isEmpty, busy, problem, write, attach, submit, allowAsText };
}
