import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { call } from "../api/hub";
import type { Agent } from "../api/types";
import { Button } from "../kit/Button";
import { CommandLine } from "../kit/Copy";
import { Dialog, DialogForm } from "../kit/Dialog";
import { useTeam } from "../state/store";
import { byId } from "../state/team";
import { useAgentText } from "./text";

export function AgentDialog({ agent, onClose }: { agent: Agent; onClose: () => void }): ReactNode {
  const text = useAgentText();
  const [removing, setRemoving] = useState(false);
  const device = useTeam((team) => byId(team.devices, agent.deviceId));
  const runtime = byId(device?.facts?.runtimes ?? [], agent.runtime);
  const [status, reason] = text.statuses[agent.problem ?? agent.status];
  const [mode, meaning] = text.modes[agent.mode];
  if (removing) {
    return (
      <Dialog key="remove" title={text.removeTitle(agent.name)} onClose={onClose}>
        <DialogForm
          danger
          submitLabel={text.remove}
          onSubmit={() => call("agent:remove", { agentId: agent.id })}
          onClose={onClose}
        >
          <p className="muted">{text.removeHint}</p>
        </DialogForm>
      </Dialog>
    );
  }
  return (
    <Dialog title={agent.name} onClose={onClose}>
      <div className="dialog-body">
        <dl className="facts">
          <dt>{text.status}</dt>
          <dd>
            <span className="agent-status" data-status={agent.status}>
              {status}
            </span>
            <small>{reason}</small>
          </dd>
          <dt>{text.runtime}</dt>
          <dd>{runtime?.name ?? agent.runtime ?? text.customCommand}</dd>
          <dt>{text.folder}</dt>
          <dd>{agent.folderName}</dd>
          {device && (
            <>
              <dt>{text.device}</dt>
              <dd>{device.name}</dd>
            </>
          )}
          <dt>{text.mode}</dt>
          <dd>
            {mode}
            <small>{meaning}</small>
          </dd>
        </dl>
        {agent.problem === "runtime_missing" && runtime && (
          <CommandLine command={runtime.install} />
        )}
      </div>
      <div className="dialog-actions">
        <Button icon={Trash2} onClick={() => setRemoving(true)}>
          {text.remove}
        </Button>
      </div>
    </Dialog>
  );
}
