import type { ComponentProps, ReactNode } from 'react';
import { Field } from './field.tsx';

interface TextFieldProps extends Omit<ComponentProps<'input'>, 'onChange'> {
  label: string;
  onChange(text: string): void;
}

export function TextField({ label, onChange, ...input }: TextFieldProps): ReactNode {
  return (
    <Field label={label}>
      {(id) => (
        <input
          id={id}
          spellCheck={false}
          className="field"
          {...input}
          onChange={({ target }) => onChange(target.value)}
        />
      )}
    </Field>
  );
}

interface LinesFieldProps {
  label: string;
  initial: string[];
  placeholder?: string;
  onChange(lines: string[]): void;
}

/** A list as one item a line, which needs no quoting. */
export function LinesField({ label, initial, placeholder, onChange }: LinesFieldProps): ReactNode {
  return (
    <Field label={`${label}, one a line`}>
      {(id) => (
        <textarea
          id={id}
          spellCheck={false}
          placeholder={placeholder}
          className="field block field-sizing-content min-h-13 resize-none font-mono text-[12px]"
          defaultValue={initial.join('\n')}
          onChange={({ target }) => onChange(target.value.split('\n').flatMap((line) => line.trim() || []))}
        />
      )}
    </Field>
  );
}
