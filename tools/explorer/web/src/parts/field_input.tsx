// A box for one field's value, of the kind that its type needs.
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Field } from "../data/catalog";
import { isNumeric } from "../data/format";

interface FieldInputProps {
  field: Field;
  text: string;
  disabled?: boolean;
  onCommit?: (text: string) => void;
}

/** A new `text` does not disturb what is being typed. */
export function FieldInput({ field, text, disabled, onCommit }: FieldInputProps): VNode {
  const box = useRef<HTMLInputElement & HTMLSelectElement>(null);
  const isTyping = useRef(false);
  useLayoutEffect(() => {
    if (box.current && !isTyping.current) box.current.value = text;
  });
  const choices = field.labels ?? (field.type === "BOOL" ? ["false", "true"] : undefined);
  const shared = {
    ref: box,
    name: field.name,
    "aria-label": `${field.component}.${field.name}`,
    disabled,
    onInput: () => (isTyping.current = true),
    onBlur: () => (isTyping.current = !onCommit),
    onChange: () => {
      isTyping.current = !onCommit;
      onCommit?.(box.current?.value ?? "");
    },
  };
  return (
    <label class="field-input">
      <span>{field.name}</span>
      {choices ? (
        <select {...shared}>
          {choices.map((choice) => (
            <option value={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <input
          {...shared}
          placeholder={field.type}
          inputMode={isNumeric(field.type) ? "decimal" : "text"}
          spellcheck={false}
        />
      )}
    </label>
  );
}
