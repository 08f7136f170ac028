import type { WatchChange, WatchPreview } from '../../../shared/api/watch.ts';
import { messageOf } from '../../../shared/failure.ts';
import { hasEnded } from '../../../shared/run-status.ts';
import type { HandlersOf } from '../../callers/handlers.ts';
import type { Topics } from '../../callers/topics.ts';
import { launcherPath } from '../../machines/paths/home.ts';
import { readConfig } from '../../mcp/connect/config-file.ts';
import { carryOut, type FileEdit } from '../../mcp/connect/plan.ts';
import type { ProviderService } from '../../providers/service.ts';
import type { Watcher } from '../../providers/watcher.ts';
import type { RunStore } from '../../storage/run-store.ts';
import type { SettingsFile } from '../../storage/settings/settings-file.ts';
import { planHook } from './hook-plan.ts';
import type { WatchService } from './service.ts';

interface Parts {
  watched: WatchService;
  providers: ProviderService;
  settings: SettingsFile;
  store: RunStore;
  topics: Topics;
  dataFolder: string;
}

export function watchHandlers({ watched, providers, settings, store, topics, dataFolder }: Parts): HandlersOf<'watch'> {
  const isOn = (provider: string): boolean => settings.values.watch.includes(provider);
  const labelOf = (provider: string): string => providers.all().find(({ id }) => id === provider)?.label ?? provider;

  function watcherOf(provider: string): Watcher {
    const found = watched.watchers.find((each) => each.provider === provider);
    if (found) return found;
    const known = watched.watchers.map((each) => each.provider).join(' and ');
    throw new Error(`Belay cannot watch "${provider}". It can watch ${known}.`);
  }

  function editOf({ provider, action }: WatchChange): FileEdit | null {
    const { hook } = watcherOf(provider);
    const edit = hook && planHook(hook, hook.file(watched.cli), launcherPath(dataFolder), action);
    return edit && edit.effect !== 'none' ? edit : null;
  }

  function previewOf(change: WatchChange, edit: FileEdit | null): WatchPreview {
    const { provider, action } = change;
    const label = labelOf(provider);
    const summary =
      action === 'watch'
        ? `${label} in your own terminals will show in Agents, and its permission requests in the inbox. ${watcherOf(provider).how}`
        : `${label} in your own terminals will no longer show in Agents, and your deny rules will no longer apply to it.`;
    return {
      label,
      summary: edit || isOn(provider) !== (action === 'watch') ? summary : '',
      edit: edit && { file: edit.file, effect: edit.effect, diff: edit.diff },
      fingerprint: edit?.fingerprint ?? '',
    };
  }

  function problemOf({ provider, hook }: Watcher): string | null {
    try {
      const edit = editOf({ provider, action: 'watch' });
      if (edit)
        return `Belay's hook is missing from ${edit.file}, or outdated. Switch this off and on, or run "belay watch ${provider}".`;
      return hook?.whyUnheard(readConfig(hook.file(watched.cli)) ?? '') ?? watched.problemOf(provider);
    } catch (error) {
      return messageOf(error);
    }
  }

  return {
    'watch.status': () =>
      watched.watchers.map((watcher) => {
        const { provider, how } = watcher;
        const problem = isOn(provider) ? problemOf(watcher) : null;
        return { provider, label: labelOf(provider), isOn: isOn(provider), how, problem };
      }),
    'watch.preview': (change) => previewOf(change, editOf(change)),
    'watch.apply'(change) {
      const { provider, action } = change;
      const others = settings.requireValid().watch.filter((each) => each !== provider);
      const edit = editOf(change);
      const { label, summary, fingerprint } = previewOf(change, edit);
      if (fingerprint !== change.fingerprint) {
        throw new Error(
          `${label}'s settings have changed since the preview, so Belay left them alone. Review it again.`,
        );
      }
      const backup = edit && carryOut(edit);
      if (summary) settings.update({ watch: action === 'watch' ? [...others, provider] : others });
      watched.followSettings();
      topics.bump('terminals');
      if (action === 'unwatch')
        return { backup, message: `Belay ${summary ? 'no longer watches' : 'does not watch'} ${label}.` };
      const done = `Belay ${summary ? 'now' : 'already'} watches ${label}.`;
      return { backup, message: [done, problemOf(watcherOf(provider))].filter(Boolean).join(' ') };
    },
    'watch.conversations': () => watched.conversations,
    'watch.openElsewhere': async () =>
      (await watched.findOpen()).filter(({ provider, conversationId }) =>
        store.inConversation(provider, conversationId).every(({ status }) => hasEnded(status)),
      ),
    // One of Belay's own runs has a card already, and whatever else calls has no request to make.
    'watch.hook': ({ provider, input }, { isWatched, signal }) =>
      isWatched ? watched.answerHook(provider, input, signal) : null,
  };
}
