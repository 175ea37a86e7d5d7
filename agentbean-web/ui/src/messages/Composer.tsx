import { ArrowUp } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { MESSAGE_BYTES } from "../api/limits";
import { IconButton } from "../kit/Button";
import { hasTouchKeyboard, isComposing } from "../kit/keyboard";
import { useCompletion } from "./Completion";
import { type Place, placeKey } from "./conversations";
import { composerId, setDraft, useDrafts } from "./drafts";
import { send } from "./outbox";
import { useMessageText } from "./text";

interface ComposerProps extends Place {
  placeholder: string;
  /** Shown in the line under the box. */
  children: ReactNode;
}

export function Composer({ channelId, threadId, placeholder, children }: ComposerProps): ReactNode {
  const text = useMessageText();
  const place = { channelId, threadId };
  const draft = useDrafts((drafts) => drafts[placeKey(place)] ?? "");
  const input = useRef<HTMLTextAreaElement>(null);
  const [caret, setCaret] = useState(0);
  const [focused, setFocused] = useState(false);
  const tooLong = new TextEncoder().encode(draft).length > MESSAGE_BYTES;
  const sendable = draft.trim() !== "" && !tooLong;

  const completion = useCompletion(
    channelId,
    focused ? draft.slice(0, caret) : "",
    (start, name) => {
      const element = input.current;
      if (!element) return;
      element.setRangeText(`@${name} `, start, caret, "end");
      setDraft(place, element.value);
      setCaret(element.selectionStart);
    },
  );

  useLayoutEffect(() => {
    const element = input.current;
    element?.setSelectionRange(element.value.length, element.value.length);
    if (!hasTouchKeyboard()) element?.focus();
  }, []);

  const submit = (): void => {
    if (!sendable) return;
    send(place, draft.replace(/^\s*\n/, "").trimEnd());
    setDraft(place, "");
    input.current?.focus();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (isComposing(event)) return;
    if (!event.shiftKey && completion.handleKey(event.key)) {
      event.preventDefault();
    } else if (event.key === "Enter" && !event.shiftKey && !hasTouchKeyboard()) {
      event.preventDefault();
      submit();
    }
  };

  return (
    <div className="composer">
      {completion.list}
      <div className="composer-box">
        {/* An unseen copy of the text gives the box its height. */}
        <div className="composer-input" data-text={draft.slice(0, 4_000)}>
          <textarea
            ref={input}
            id={composerId(place)}
            rows={1}
            value={draft}
            placeholder={placeholder}
            aria-label={placeholder}
            aria-invalid={tooLong}
            {...completion.inputProps}
            onChange={({ target }) => {
              setDraft(place, target.value);
              setCaret(target.selectionStart);
            }}
            onSelect={({ currentTarget }) => setCaret(currentTarget.selectionStart)}
            onFocus={() => setFocused(true)}
            onBlur={() => setFocused(false)}
            onKeyDown={onKeyDown}
          />
        </div>
        <IconButton icon={ArrowUp} label={text.send} disabled={!sendable} onClick={submit} />
      </div>
      <div className="composer-foot">
        {tooLong ? (
          <span className="hint-danger" role="alert">
            {text.tooLong}
          </span>
        ) : (
          children
        )}
        {draft && !tooLong && <span className="composer-keys">{text.keys}</span>}
      </div>
    </div>
  );
}
