import MarkdownIt, { type Token } from "markdown-it";
import cjkFriendly from "markdown-it-cjk-friendly";

const parser = new MarkdownIt({ html: false, linkify: true }).use(cjkFriendly);
// `main.rs` is a file, not a site in Serbia.
parser.linkify.set({ fuzzyLink: false });
// Every link is parsed, and `safeHref` decides which can be followed.
parser.validateLink = () => true;

export interface SourceBlock {
  /** Equal for blocks that look the same, so that a growing answer redraws only its end. */
  signature: string;
  tokens: Token[];
}

/** The top-level blocks of a text. */
export function parseBlocks(source: string): SourceBlock[] {
  const env: { references?: Record<string, { href: string; title: string }> } = {};
  const tokens = parser.parse(source, env);
  const lines = source.split(/\r\n?|\n/);
  const references = Object.values(env.references ?? {});
  const context = references.reduce((length, { href }) => length + href.length, 0);
  const blocks: SourceBlock[] = [];
  for (const token of tokens) {
    if (token.level === 0 && token.nesting >= 0) {
      const text = token.map ? lines.slice(...token.map).join("\n") : "";
      blocks.push({ signature: `${context} ${text}`, tokens: [] });
    }
    blocks.at(-1)?.tokens.push(token);
  }
  return blocks;
}

export function safeHref(href: string): string | undefined {
  return /^(https?:\/\/|mailto:)/i.test(href) ? href : undefined;
}
