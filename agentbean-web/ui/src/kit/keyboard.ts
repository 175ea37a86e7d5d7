import type { KeyboardEvent } from "react";

/**
 * Whether a key belongs to an input method. Safari ends the composition before the confirming
 * Enter arrives, and marks that key only by its legacy code.
 */
export function isComposing({ nativeEvent }: KeyboardEvent): boolean {
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  return nativeEvent.isComposing || nativeEvent.keyCode === 229;
}

export function hasTouchKeyboard(): boolean {
  return matchMedia("(pointer: coarse)").matches;
}
