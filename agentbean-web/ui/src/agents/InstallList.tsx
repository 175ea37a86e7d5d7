import type { ReactNode } from "react";
import type { RuntimeInfo } from "../api/types";
import { CommandLine } from "../kit/Copy";
import { useAgentText } from "./text";

export function InstallList({ missing }: { missing: RuntimeInfo[] }): ReactNode {
  const text = useAgentText();
  return (
    <ul className="installs">
      {missing.map((runtime) => (
        <li key={runtime.id}>
          <div>
            <strong>{runtime.name}</strong>
            {runtime.state === "adapter_missing" && (
              <span className="tag tag-warning">{text.adapterMissing}</span>
            )}
          </div>
          <CommandLine command={runtime.install} />
        </li>
      ))}
    </ul>
  );
}

/** The same list, folded away behind the runtimes that are ready. */
export function MoreRuntimes({
  missing,
  label,
}: {
  missing: RuntimeInfo[];
  label?: string;
}): ReactNode {
  const text = useAgentText();
  if (missing.length === 0) return null;
  return (
    <details className="more-runtimes">
      <summary>{label ?? text.moreRuntimes}</summary>
      <InstallList missing={missing} />
    </details>
  );
}
