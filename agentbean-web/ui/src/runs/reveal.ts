/** Control characters, and those that break, reorder or hide text. */
const UNSEEN = /[\p{Cc}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/u;
/** Tabs, line ends, and what shapes emoji and joined scripts. */
const ORDINARY = /\t|\r?\n|\p{Join_Control}|\ufe0e|\ufe0f/u;
const SUSPECT = new RegExp(`(?!${ORDINARY.source})${UNSEEN.source}`, "gu");

/** Spells out characters that could make a command or a diff look like something else. */
export function reveal(text: string): string {
  return text.replace(
    SUSPECT,
    (unseen) => `<U+${unseen.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`,
  );
}
