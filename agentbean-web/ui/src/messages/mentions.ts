import type { Mention } from "../api/types";
import { NAME_CHARS } from "../api/limits";

/** An `@` that can start a mention, unlike the one in an address or a URL. */
const AT = String.raw`(?<![\w/])[@＠]`;

export function foldName(name: string): string {
  return name.normalize("NFKC").toLowerCase();
}

export interface Marked {
  typed: string;
  mention: Mention;
}

/** Makes a function that cuts prose into plain stretches and the mentions that the hub found. */
export function mentionSplitter(mentions: Mention[]): (prose: string) => (string | Marked)[] {
  const longestFirst = mentions.toSorted((a, b) => b.text.length - a.text.length);
  const names = longestFirst.map(({ text }) => text.slice(1).replace(/[$(-+.?[-^{|}]/g, "\\$&"));
  const pattern = new RegExp(`(${AT}(?:${names.join("|")}))(?![a-z0-9])`, "i");
  const byText = new Map(mentions.map((mention) => [foldName(mention.text), mention]));
  return (prose) =>
    prose.split(pattern).map((typed, index) => {
      const mention = index % 2 === 1 ? byText.get(foldName(typed)) : undefined;
      return mention ? { typed, mention } : typed;
    });
}

export interface Query {
  /** Where its `@` is. */
  start: number;
  name: string;
}

const TYPING = new RegExp(`${AT}(?!\\s)([^@＠]{0,${NAME_CHARS}})$`);

/** The mention that is being typed at the end of a text, unless it is in code or a quote. */
export function mentionQuery(beforeCaret: string): Query | undefined {
  const line = beforeCaret.slice(beforeCaret.lastIndexOf("\n") + 1);
  const name = TYPING.exec(line)?.[1];
  if (name === undefined) return undefined;
  const fences = beforeCaret.match(/^ {0,3}(```|~~~)/gm)?.length ?? 0;
  const backticks = line.match(/`+/g)?.length ?? 0;
  if (fences % 2 === 1 || backticks % 2 === 1 || /^ {0,3}>/.test(line)) return undefined;
  return { start: beforeCaret.length - name.length - 1, name };
}

/** Those whose name holds the query: first the exact one, then those that start with it. */
export function matchNames<Named extends { name: string }>(all: Named[], query: string): Named[] {
  const wanted = foldName(query);
  const rank = ({ name }: Named): number =>
    foldName(name) === wanted ? 0 : foldName(name).startsWith(wanted) ? 1 : 2;
  const matches = all.filter(({ name }) => foldName(name).includes(wanted));
  return matches.sort((a, b) => rank(a) - rank(b));
}
