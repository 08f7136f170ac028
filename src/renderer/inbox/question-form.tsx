import type { ReactNode } from 'react';
import type { Question } from '../../shared/approval.ts';
import { editDraft, useDraft } from '../stores/approvals.ts';
import { Choice } from '../ui/field.tsx';
import { Revealed } from '../ui/revealed.tsx';

export function QuestionForm({ id, questions }: { id: number; questions: Question[] }): ReactNode {
  const draft = useDraft(id);
  return questions.map(({ id: key, text, options, multiple, freeText }) => {
    const picked = draft.picked?.[key] ?? [];
    const typed = draft.typed?.[key] ?? '';
    const answer = (labels: string[], own: string): void =>
      editDraft(id, { picked: { ...draft.picked, [key]: labels }, typed: { ...draft.typed, [key]: own } });
    const pick = (label: string, on: boolean): void => {
      if (multiple) answer(on ? [...picked, label] : picked.filter((each) => each !== label), typed);
      else answer([label], '');
    };
    return (
      <fieldset key={key} className="min-w-0">
        <legend className="mb-1 whitespace-pre-wrap wrap-anywhere">
          <Revealed text={text} />
        </legend>
        {options.map(({ label, description }) => (
          <Choice
            key={label}
            type={multiple ? 'checkbox' : 'radio'}
            name={`${id} ${key}`}
            checked={picked.includes(label)}
            hint={description && <Revealed text={description} />}
            onChange={(on) => pick(label, on)}
          >
            <Revealed text={label} />
          </Choice>
        ))}
        {freeText && (
          <input
            data-own-answer
            aria-label="Your own answer"
            placeholder="Your own answer"
            className="field mt-1"
            value={typed}
            onChange={({ target }) => answer(multiple ? picked : [], target.value)}
          />
        )}
      </fieldset>
    );
  });
}
