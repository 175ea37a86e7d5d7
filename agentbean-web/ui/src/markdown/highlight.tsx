import { common, createLowlight } from "lowlight";
import type { ReactNode } from "react";

const lowlight = createLowlight(common);

type Nodes = ReturnType<typeof lowlight.highlight>["children"];

function spans(nodes: Nodes): ReactNode {
  return nodes.map((node, key) => {
    if (node.type !== "element") return node.type === "text" ? node.value : null;
    const classes = node.properties.className as string[];
    return (
      <span key={key} className={classes.join(" ")}>
        {spans(node.children)}
      </span>
    );
  });
}

export function highlight(code: string, language: string): ReactNode {
  return lowlight.registered(language) ? spans(lowlight.highlight(language, code).children) : code;
}
