import { type ReactNode, useId } from 'react';

/** `children` gets the id to put on its control. */
export function Field({ label, children }: { label: string; children(id: string): ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className="min-w-0 flex-1">
      <label htmlFor={id} className="mb-1 block text-xs font-medium text-muted">
        {label}
      </label>
      {children(id)}
    </div>
  );
}

interface SelectProps {
  label: string;
  value: string;
  options: { value: string; label: string }[];
  onChange(value: string): void;
}

export function Select({ label, value, options, onChange }: SelectProps): ReactNode {
  return (
    <Field label={label}>
      {(id) => (
        <select id={id} className="field h-8.25" value={value} onChange={(event) => onChange(event.target.value)}>
          {options.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

interface ChoiceProps {
  type: 'radio' | 'checkbox';
  name?: string;
  checked: boolean;
  disabled?: boolean;
  hint?: ReactNode;
  onChange(checked: boolean): void;
  children: ReactNode;
}

export function Choice({ hint, onChange, children, ...input }: ChoiceProps): ReactNode {
  return (
    <label className="flex items-start gap-2 py-0.5 has-disabled:text-muted">
      <input {...input} className="mt-0.75 shrink-0 accent-busy" onChange={({ target }) => onChange(target.checked)} />
      <span className="min-w-0 wrap-anywhere">
        {children} {hint && <span className="ml-1 text-xs text-muted">{hint}</span>}
      </span>
    </label>
  );
}
