import type { ReactNode } from "react";
import { CommandLine } from "../kit/Copy";
import type { Offer } from "./runtimes";
import { useAgentText } from "./text";

export function InstallList({ missing }: { missing: Offer[] }): ReactNode {
  const text = useAgentText();
  return (
    <ul className="installs">
      {missing.map(({ key, label, runtime }) => (
        <li key={key}>
          <div>
            <strong>{label}</strong>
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
export function MoreRuntimes({ missing }: { missing: Offer[] }): ReactNode {
  const text = useAgentText();
  if (missing.length === 0) return null;
  return (
    <details className="more-runtimes">
      <summary>{text.moreRuntimes}</summary>
      <InstallList missing={missing} />
    </details>
  );
}
