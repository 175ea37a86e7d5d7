import { create } from "zustand";
import { type Place, placeKey } from "./conversations";

/** What is typed but not sent, by `placeKey`. */
export const useDrafts = create<Partial<Record<string, string>>>(() => ({}));

export function setDraft(place: Place, text: string): void {
  useDrafts.setState({ [placeKey(place)]: text });
}

export function composerId(place: Place): string {
  return `composer-${placeKey(place)}`;
}

/** Waits a frame, since the composer may be hidden until the page is drawn again. */
export function focusComposer(place: Place): void {
  requestAnimationFrame(() => document.getElementById(composerId(place))?.focus());
}

/** Adds text to a place's draft, and puts the cursor there. */
export function appendToDraft(place: Place, text: string): void {
  const draft = useDrafts.getState()[placeKey(place)] ?? "";
  setDraft(place, draft.trim() ? `${draft.trimEnd()} ${text}` : text);
  focusComposer(place);
}
