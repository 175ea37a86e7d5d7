/** Control characters, and those that break, reorder or hide text. */
const UNSEEN = /[\p{Cc}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/u;
/** Tabs, line ends, and what shapes emoji and joined scripts. */
const ORDINARY = /\t|\r?\n|\p{Join_Control}|\ufe0e|\ufe0f/u;
const SUSPECT = new RegExp(`(?!${ORDINARY.source})${UNSEEN.source}`, "gu");
/** In a name, also the blank Braille cell, and spaces that are unusual, repeated or at an end. */
const SUSPECT_IN_NAME = new RegExp(`${UNSEEN.source}|\u2800|(?! )\\p{Zs}|^ | $| (?= )`, "gu");

function spell(unseen: string): string {
  return `<U+${unseen.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`;
}

/** Spells out characters that could make a command or a diff look like something else. */
export function reveal(text: string): string {
  return text.replace(SUSPECT, spell);
}

/** As `reveal`, for the name of a file, which must stay on one line and pass for no other. */
export function revealName(name: string): string {
  return name.replace(SUSPECT_IN_NAME, spell);
}

/** The start of a text, cut between code points. */
export function excerpt(text: string, chars: number, lines = Infinity): string {
  const start = Array.from(text.slice(0, chars * 2)).slice(0, chars);
  return start.join("").split("\n").slice(0, lines).join("\n");
}
