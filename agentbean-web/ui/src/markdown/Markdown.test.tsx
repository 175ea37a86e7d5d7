import { renderToStaticMarkup } from "react-dom/server";
import { expect, test, vi } from "vitest";
import { highlight } from "./highlight";
import { Markdown } from "./Markdown";

vi.hoisted(() => vi.stubGlobal("navigator", { language: "en" }));

const html = (source, decorate = undefined) =>
  renderToStaticMarkup(<Markdown source={source} decorate={decorate} />);

test.each([
  "<script>alert(1)</script>",
  "<img src=x onerror=alert(1)>",
  "a <iframe src=//example.test></iframe> b",
  "| <style>*{}</style> |\n|-|",
  "&lt;script&gt;",
  "```<script>\n<script>\n```",
  "![<img src=x>](x)",
])("HTML stays text: %s", (source) => {
  expect(html(source)).not.toMatch(/<(script|img|iframe|style)/);
  expect(html(source)).toMatch(/&lt;(script|img|iframe|style)/);
});

test.each([
  "[x](javascript:alert(1))",
  "[x](JaVaScRiPt:alert(1))",
  "[x](java&#115;cript:alert(1))",
  "[x](<java\tscript:alert(1)>)",
  "<javascript:x>",
  "[x](data:text/html,hi)",
  "[x](file:///etc/passwd)",
  "[x](//example.test)",
  "[x](/sign-in#code)",
  "[x][r]\n\n[r]: vbscript:x",
  "![x](javascript:alert(1))",
  "x main.rs README.md",
])("only web and mail addresses become links: %s", (source) => {
  expect(html(source)).not.toContain("href");
  expect(html(source)).toContain("x");
});

test("a link opens apart from the page, and an image is only linked", () => {
  for (const source of [
    "[a](https://example.test/a)",
    "https://example.test/a",
    "![a](https://example.test/a)",
  ]) {
    expect(html(source)).toMatch(
      /<a href="https:\/\/example.test\/a"[^>]* rel="noopener noreferrer"/,
    );
    expect(html(source)).not.toMatch(/<img|src=/);
  }
  expect(html("[![a](https://example.test/i)](https://example.test/a)").match(/<a /g)).toHaveLength(
    1,
  );
});

test("deep nesting is flattened, and keeps its text", () => {
  const drawn = html(`${"*a ".repeat(5_000)}core${" a*".repeat(5_000)} end`);
  expect(drawn.match(/<em>/g).length).toBeLessThan(50);
  expect(drawn).toContain("core");
  expect(drawn).toContain("</em> end");
});

test.each([
  ["a sparse table", `${"|a".repeat(250)}\n${"|-".repeat(250)}\n${"a\n".repeat(250)}`],
  ["endless items", "- a\n".repeat(20_000)],
  ["endless code blocks", "```\n```\n".repeat(5_000)],
  ["endless emphasis", "*a* ".repeat(20_000)],
  ["deep quotes", `${">".repeat(120)} a`],
  ["deep lists", `${"- ".repeat(60)}a`],
])("what cannot be drawn quickly and whole stays plain text: %s", (_, awkward) => {
  const drawn = html(`**before**\n\n${awkward}core\n\nafter`);
  expect(drawn.match(/<\w/g).length).toBeLessThan(15_000);
  expect(drawn).toContain("<strong>before</strong>");
  expect(drawn).toContain("core\n\nafter");
});

test("a table of a thousand rows is drawn", () => {
  expect(html(`a|b|c\n-|-|-\n${"1|2|3\n".repeat(1_000)}`).match(/<td/g)).toHaveLength(3_000);
});

test("only prose is decorated", () => {
  const drawn = html("a `b` [c](https://example.test)\n\n> d\n\n- e", (prose) =>
    prose.toUpperCase(),
  );
  expect(drawn.replace(/<[^>]*>/g, "")).toBe("A b cdE");
});

test("emphasis closes at Chinese punctuation", () => {
  expect(html("**注意：**不要")).toContain("<strong>注意：</strong>不要");
});

test("highlighted code stays text", () => {
  const drawn = renderToStaticMarkup(highlight("<script>let a</script>", "html"));
  expect(drawn).toContain("hljs-keyword");
  expect(drawn).not.toContain("<script");
});
