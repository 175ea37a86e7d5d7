import MarkdownIt, { type Token } from "markdown-it";
import cjkFriendly from "markdown-it-cjk-friendly";

/** The parser drops what is nested this deep. */
const MAX_NESTING = 100;
/** A few kilobytes can make 100,000 table cells, and drawing them would freeze the page. */
const MAX_TOKENS = 30_000;
/** A code block has a frame and a button, and costs about as much as this many tokens. */
const CODE_TOKENS = 20;

const parser = new MarkdownIt({ html: false, linkify: true, maxNesting: MAX_NESTING }).use(
  cjkFriendly,
);
// `main.rs` is a file, not a site in Serbia.
parser.linkify.set({ fuzzyLink: false });
// Every link is parsed, and `safeHref` decides which can be followed.
parser.validateLink = () => true;

export interface SourceBlock {
  /** Equal for blocks that look the same, so that a growing answer redraws only its end. */
  signature: string;
  tokens: Token[];
}

function costOf(token: Token): number {
  if (token.nesting === 1 && token.level + 1 >= MAX_NESTING) return Infinity;
  return token.tag === "code" ? CODE_TOKENS : 1 + (token.children?.length ?? 0);
}

/** The top-level blocks of a text, and its `rest` from the first block that cannot be drawn. */
export function parseBlocks(source: string): { blocks: SourceBlock[]; rest?: string } {
  const env: { references?: Record<string, { href: string; title: string }> } = {};
  const tokens = parser.parse(source, env);
  const lines = source.split(/\r\n?|\n/);
  const references = Object.values(env.references ?? {});
  const context = references.reduce((length, { href }) => length + href.length, 0);
  const blocks: SourceBlock[] = [];
  let start = 0;
  let cost = 0;
  for (const token of tokens) {
    if (token.level === 0 && token.nesting >= 0) {
      start = token.map?.[0] ?? start;
      const text = token.map ? lines.slice(...token.map).join("\n") : "";
      blocks.push({ signature: `${context} ${text}`, tokens: [] });
    }
    cost += costOf(token);
    if (cost > MAX_TOKENS)
      return { blocks: blocks.slice(0, -1), rest: lines.slice(start).join("\n") };
    blocks.at(-1)?.tokens.push(token);
  }
  return { blocks };
}

export function safeHref(href: string): string | undefined {
  return /^(https?:\/\/|mailto:)/i.test(href) ? href : undefined;
}
