import { type ComponentProps, type ReactNode, useId } from "react";

interface FieldProps extends Omit<ComponentProps<"input">, "onChange"> {
  label: string;
  hint?: string;
  onChange: (value: string) => void;
}

export function Field({ label, hint, onChange, ...input }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        aria-describedby={hint && `${id}-hint`}
        onChange={(event) => onChange(event.target.value)}
        {...input}
      />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

interface ChoiceProps extends ComponentProps<"input"> {
  label: ReactNode;
  hint?: string;
}

/** A radio button or a checkbox with its explanation. */
export function Choice({ label, hint, ...input }: ChoiceProps): ReactNode {
  return (
    <label className="choice">
      <input {...input} />
      <span>
        <span className="choice-label">{label}</span>
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}
