import type { conversationApi } from '../../shared/api/conversation.ts';
import { describeCaller } from '../../shared/caller.ts';
import { attachmentsOf, infoOf } from '../../shared/message.ts';
import { isResting } from '../../shared/run-status.ts';
import type { Handlers } from '../callers/handlers.ts';
import { realFolderOn } from '../machines/machine.ts';
import { FileFinder } from '../projects/file-finder.ts';
import { checkChoices, refuseReturnToDefault, setChoices } from './choices.ts';
import { composeMessage } from './compose.ts';
import { fork, rewind } from './fork.ts';
import type { Launcher } from './launcher.ts';
import type { RunParts } from './parts.ts';
import { outcomeOfFailure } from './tally.ts';
import { WaitingMessages } from './waiting-messages.ts';

/** Only a backstop: a turn that does not end is ended with its process. */
const INTERRUPT_WAIT_MS = 30_000;

export type ConversationHandlers = Handlers<keyof typeof conversationApi>;

export function conversationHandlers(parts: RunParts, launcher: Launcher): ConversationHandlers {
  const { runs, store, providers, machines, projects, topics } = parts;
  const waiting = new WaitingMessages(parts);
  const finder = new FileFinder();

  return {
    async 'runs.checkAttachment'({ provider, attachment }, caller) {
      const [found] = attachmentsOf(await composeMessage(parts, { attachments: [attachment] }, { provider }, caller));
      if (!found) throw new Error('Nothing was attached.');
      return infoOf(found);
    },
    'runs.attachment': ({ id, attachmentId }) => ({ content: store.messages.contentOf(id, attachmentId) }),
    'runs.readMessage': ({ id, messageId }) => waiting.read(id, messageId),
    async 'runs.editMessage'(edit, caller) {
      await waiting.edit(edit, caller);
      return runs.read({ id: edit.id });
    },
    'runs.moveMessage'({ id, messageId, before }) {
      waiting.move(id, messageId, before);
      return runs.read({ id });
    },
    'runs.sendNow'({ id, messageId }) {
      waiting.sendNow(id, messageId);
      return runs.read({ id });
    },
    'runs.discardMessage': ({ id, messageId }) => waiting.discard(id, messageId),
    async 'runs.interrupt'({ id }, caller) {
      const live = runs.find(id);
      const message = `Interrupted by ${describeCaller(caller)}.`;
      live?.dispatch({ type: 'interrupt', outcome: outcomeOfFailure({ kind: 'stopped', message }) });
      await topics.until(`run:${id}`, () => !live?.isBeingInterrupted, INTERRUPT_WAIT_MS, caller.signal);
      return runs.read({ id });
    },
    async 'runs.stopCommand'({ id, commandId }) {
      const live = runs.find(id);
      if (live?.run.background?.some((each) => each.id === commandId)) await live.agent.stopCommand(commandId);
      return runs.edit(id, () => {});
    },
    'runs.configure'({ id, ...choices }) {
      const run = runs.read({ id });
      checkChoices(choices, providers.get(run.provider));
      refuseReturnToDefault(choices, run);
      if ((choices.plan ?? run.options.plan) !== run.options.plan && !isResting(run.status)) {
        throw new Error(`Plan mode changes between turns. Wait for run ${id}, or interrupt it.`);
      }
      return runs.edit(id, (each) => setChoices(each, choices));
    },
    async 'runs.commands'({ provider, cwd: given, target }) {
      const machine = await machines.get(target);
      const cwd = await realFolderOn(machine, given, 'The folder');
      const trusted = await projects.isTrusted({ cwd }, machine);
      return providers.commandsOf(providers.get(provider), { cwd, trusted }, target);
    },
    'runs.findFiles': async ({ cwd, target, query, limit }) =>
      finder.find(await machines.get(target), cwd, query, limit),
    'runs.fork': (request, caller) => fork(parts, launcher, request, caller),
    'runs.rewind': ({ id, turn }) => rewind(parts, id, turn),
  };
}
