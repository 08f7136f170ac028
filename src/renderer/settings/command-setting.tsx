import type { ReactNode } from 'react';
import { changeSetting, type NameOf } from '../stores/settings.ts';
import { useAction } from '../ui/use-action.ts';
import { SavedInput } from './saved-input.tsx';
import { type About, type SectionProps, Setting } from './setting.tsx';

const WORD = /"([^"]*)"|'([^']*)'|(\S+)/g;

function quoted(word: string): string {
  if (/^[^\s"']+$/.test(word)) return word;
  return word.includes('"') ? `'${word}'` : `"${word}"`;
}

type CommandSettingProps = SectionProps & About<NameOf<string[]>> & { placeholder: string };

/** A program and its arguments, typed as one line. No shell reads it, so only quotes mean anything. */
export function CommandSetting({ values, placeholder, ...about }: CommandSettingProps): ReactNode {
  const action = useAction();
  const wordsOf = (text: string): string[] => [...text.matchAll(WORD)].map((match) => match.slice(1).join(''));
  return (
    <Setting {...about} error={action.error}>
      <SavedInput
        aria-label={about.label}
        placeholder={placeholder}
        className="field font-mono text-[12px]"
        value={values[about.name].map(quoted).join(' ')}
        action={action}
        save={(text) => changeSetting(about.name, () => wordsOf(text))}
      />
    </Setting>
  );
}
