/** Control characters other than tabs and line ends, and those that reorder or hide text. */
const UNSEEN = /(?![\t\n]|\r\n)[\p{Cc}\p{Bidi_Control}\u200b\u2060\ufeff]/gu;

/** Spells out characters that could make a command or a diff look like something else. */
export function reveal(text: string): string {
  return text.replace(
    UNSEEN,
    (unseen) => `<U+${unseen.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`,
  );
}
