import { Bot, Laptop, PackagePlus, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "../kit/Button";
import { CommandLine } from "../kit/Copy";
import { EmptyState } from "../kit/EmptyState";
import { AddAgentDialog } from "./AddAgentDialog";
import { InstallList, MoreRuntimes } from "./InstallList";
import { useOffers } from "./runtimes";
import { useAgentText } from "./text";

/** The next step for a team with no agent. */
export function FirstAgent(): ReactNode {
  const text = useAgentText();
  const { ready, missing } = useOffers();
  const [adding, setAdding] = useState<string>();
  if (ready.length + missing.length === 0) {
    return (
      <EmptyState icon={Laptop} title={text.noDeviceTitle}>
        <p>{text.noDeviceHint}</p>
        <CommandLine command="agentbean up" />
      </EmptyState>
    );
  }
  if (ready.length === 0) {
    return (
      <EmptyState icon={PackagePlus} title={text.installTitle}>
        <p>{text.installHint}</p>
        <InstallList missing={missing} />
      </EmptyState>
    );
  }
  return (
    <EmptyState icon={Bot} title={text.firstTitle}>
      <p>{text.firstHint}</p>
      <div className="offers">
        {ready.map(({ key, label }) => (
          <Button key={key} look="primary" icon={Plus} onClick={() => setAdding(key)}>
            {text.addNamed(label)}
          </Button>
        ))}
      </div>
      <MoreRuntimes missing={missing} />
      {adding && <AddAgentDialog offerKey={adding} onClose={() => setAdding(undefined)} />}
    </EmptyState>
  );
}
