import { X } from 'lucide-react';
import { type ReactNode, type SyntheticEvent, useState } from 'react';
import { call } from '../host/connection.ts';
import { changeSetting, including, type NameOf, requireFullPath } from '../stores/settings.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Revealed } from '../ui/revealed.tsx';
import { useAction } from '../ui/use-action.ts';
import { type About, type SectionProps, Setting } from './setting.tsx';

export function requireVariableName(name: string): void {
  if (/^[^\s=*]*\*?$/.test(name)) return;
  // Not repeated, since what was typed may hold a value.
  throw new Error('Give a variable’s name alone, with no value. Only its last character may be *.');
}

const KINDS = {
  folder: { placeholder: '~/code/project', check: requireFullPath },
  variable: { placeholder: 'NAME or PREFIX_*', check: requireVariableName },
};

type ListSettingProps = SectionProps & About<NameOf<string[]>> & { kind: keyof typeof KINDS };

export function ListSetting({ values, kind, ...about }: ListSettingProps): ReactNode {
  const { name } = about;
  const { error, run } = useAction();
  const [typed, setTyped] = useState('');

  function add(event: SyntheticEvent): void {
    event.preventDefault();
    const item = typed.trim();
    if (item === '') return;
    run(async () => {
      KINDS[kind].check(item);
      if (await changeSetting(name, (list) => including(list, item))) setTyped((now) => (now === typed ? '' : now));
    });
  }

  const remove = (item: string): void => run(() => changeSetting(name, (list) => list.filter((each) => each !== item)));
  const browse = (): void => run(async () => setTyped((await call('desktop.pickFolder', {})) ?? typed));

  return (
    <Setting {...about} error={error}>
      <ul className="divide-y rounded-md bg-well empty:hidden">
        {[...new Set(values[name])].map((item) => (
          <li key={item} className="flex items-center gap-2 py-1 pr-1 pl-2.5">
            <code className="min-w-0 flex-1 text-[12px] wrap-anywhere">
              <Revealed text={item} />
            </code>
            <IconButton icon={X} label={`Remove ${item}`} onClick={() => remove(item)} />
          </li>
        ))}
      </ul>
      <form className="flex gap-2" onSubmit={add}>
        <input
          aria-label={`A ${kind} to add`}
          spellCheck={false}
          placeholder={KINDS[kind].placeholder}
          className="field"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        {kind === 'folder' && <Button onClick={browse}>Browse…</Button>}
        <Button type="submit">Add</Button>
      </form>
    </Setting>
  );
}
