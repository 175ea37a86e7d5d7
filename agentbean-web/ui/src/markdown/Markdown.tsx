import "./markdown.css";
import { Image, Square, SquareCheck } from "lucide-react";
import type { Token } from "markdown-it";
import { createElement, memo, type ReactNode } from "react";
import { CodeBlock } from "./CodeBlock";
import { parseBlocks, safeHref, type SourceBlock } from "./parser";

/** Turns prose, which is text outside code, quotes and links, into what is shown for it. */
export type Decorate = (prose: string) => ReactNode;

interface Open {
  token?: Token;
  key: number;
  children: ReactNode[];
}

/** Elements nested deeper are flattened, since a browser cannot lay out thousands of levels. */
const MAX_DEPTH = 40;

function link(token: Token, attribute: string, key: number, children: ReactNode): ReactNode {
  const target = String(token.attrGet(attribute) ?? "");
  const href = safeHref(target);
  return href ? (
    <a key={key} href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  ) : (
    <span key={key} className="dead-link" title={target}>
      {children}
    </span>
  );
}

function container(token: Token, key: number, children: ReactNode[]): ReactNode {
  if (token.hidden) return <span key={key}>{children}</span>;
  switch (token.type) {
    case "link_open":
      return link(token, "href", key, children);
    case "ordered_list_open":
      return createElement("ol", { key, start: token.attrGet("start") ?? undefined }, children);
    case "heading_open":
      // A message's headings are no part of the page's outline.
      return createElement("p", { key, className: `heading ${token.tag}` }, children);
    case "table_open":
      return (
        <div key={key} className="table" tabIndex={0}>
          <table>{children}</table>
        </div>
      );
    case "th_open":
    case "td_open": {
      const className = /left|center|right/.exec(String(token.attrGet("style")))?.[0];
      return createElement(token.tag, { key, className }, children);
    }
    default:
      return createElement(token.tag, { key }, children);
  }
}

function leaf(token: Token, key: number, stack: Open[], decorate?: Decorate): ReactNode {
  const within = (tag: string): boolean => stack.some((open) => open.token?.tag === tag);
  switch (token.type) {
    case "fence":
    case "code_block": {
      const language = token.info.trim().split(/\s/)[0] ?? "";
      return <CodeBlock key={key} code={token.content.replace(/\n$/, "")} language={language} />;
    }
    case "code_inline":
      return <code key={key}>{token.content}</code>;
    case "softbreak":
    case "hardbreak":
      return <br key={key} />;
    case "hr":
      return <hr key={key} />;
    case "image": {
      // Loading an image would tell its server who reads, so it is only linked.
      const label = [<Image key={key} />, token.content || String(token.attrGet("src"))];
      return within("a") ? label : link(token, "src", key, label);
    }
    default: {
      const startsItem = stack.at(-2)?.token?.tag === "li" && stack.at(-1)?.children.length === 0;
      const task = startsItem ? /^\[([ xX])\] /.exec(token.content) : null;
      const text = token.content.slice(task?.[0].length);
      const prose = decorate && !within("a") && !within("blockquote") ? decorate(text) : text;
      if (!task) return prose;
      const Box = task[1] === " " ? Square : SquareCheck;
      return [<Box key={key} className="task" role="img" aria-label={task[0]} />, prose];
    }
  }
}

/** Builds elements from tokens. No string is ever handed to the browser as HTML. */
function render(tokens: Token[], decorate?: Decorate): ReactNode[] {
  const root: Open = { key: 0, children: [] };
  const stack = [root];
  let flattened = 0;
  const flat = tokens.flatMap((token) =>
    token.type === "inline" ? (token.children ?? []) : token,
  );
  flat.forEach((token, key) => {
    if (token.nesting === 0) {
      stack.at(-1)?.children.push(leaf(token, key, stack, decorate));
    } else if (token.nesting === 1 && stack.length < MAX_DEPTH) {
      stack.push({ token, key, children: [] });
    } else if (token.nesting === 1 || flattened > 0) {
      flattened += token.nesting;
    } else {
      const closed = stack.pop();
      const siblings = stack.at(-1)?.children;
      if (closed?.token) siblings?.push(container(closed.token, closed.key, closed.children));
    }
  });
  return root.children;
}

const Block = memo(
  function Block({ tokens, decorate }: SourceBlock & { decorate?: Decorate }): ReactNode {
    return render(tokens, decorate);
  },
  (before, after) => before.signature === after.signature && before.decorate === after.decorate,
);

interface MarkdownProps {
  source: string;
  decorate?: Decorate;
}

export const Markdown = memo(function Markdown({ source, decorate }: MarkdownProps): ReactNode {
  const { blocks, rest } = parseBlocks(source);
  return (
    <div className="markdown">
      {blocks.map((block, index) => (
        <Block key={index} {...block} decorate={decorate} />
      ))}
      {rest && <p className="plain">{rest}</p>}
    </div>
  );
});
