/** Joins words into a command, quoting those that a shell would otherwise read into. */
export function shellCommand(...words: string[]): string {
  const quote = (word: string): string =>
    /^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
  return words.map(quote).join(" ");
}
