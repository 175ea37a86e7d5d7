import { MessageSquare, Trash2, Waypoints } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { call } from "../api/hub";
import type { Agent } from "../api/types";
import { setDrawer } from "../app/drawer";
import { useOpenDirect } from "../dms/open";
import { Button } from "../kit/Button";
import { Confirm } from "../kit/Confirm";
import { CommandLine } from "../kit/Copy";
import { Dialog } from "../kit/Dialog";
import { useTeam } from "../state/store";
import { byId } from "../state/team";
import { isScout } from "./kinds";
import { statusKey, useAgentText } from "./text";

export function AgentDialog({ agent, onClose }: { agent: Agent; onClose: () => void }): ReactNode {
  const text = useAgentText();
  const openDirect = useOpenDirect(onClose);
  const [removing, setRemoving] = useState(false);
  const device = useTeam((team) => byId(team.devices, agent.deviceId));
  const runtime = byId(device?.facts?.runtimes ?? [], agent.runtime);
  const [status, reason] = text.statuses[statusKey(agent)];
  if (removing) {
    return (
      <Confirm
        title={text.removeTitle(agent.name)}
        action={text.remove}
        onConfirm={() => call("agent:remove", { agentId: agent.id })}
        onClose={onClose}
      >
        {text.removeHint}
      </Confirm>
    );
  }
  const leave = (): void => {
    onClose();
    setDrawer(false);
  };
  return (
    <Dialog title={agent.name} onClose={onClose}>
      <div className="dialog-body">
        {isScout(agent) && <p className="muted">{text.scoutHint(`@${agent.name}`)}</p>}
        {agent.level && <p className="muted">{text.pairedHint}</p>}
        <dl className="facts">
          <Fact term={text.status} note={reason}>
            <span className="agent-status" data-status={agent.status}>
              {status}
            </span>
          </Fact>
          {agent.level ? (
            <Fact term={text.level} note={text.levels[agent.level][1]}>
              {text.levels[agent.level][0]}
            </Fact>
          ) : (
            <>
              <Fact term={text.runtime}>
                {runtime?.name ?? agent.runtime ?? text.customCommand}
              </Fact>
              <Fact term={text.folder}>{agent.folderName}</Fact>
            </>
          )}
          {device && <Fact term={text.device}>{device.name}</Fact>}
          {agent.mode && (
            <Fact term={text.mode} note={text.modes[agent.mode][1]}>
              {text.modes[agent.mode][0]}
            </Fact>
          )}
        </dl>
        {agent.problem === "runtime_missing" && runtime && (
          <CommandLine command={runtime.install} />
        )}
      </div>
      <div className="dialog-actions">
        {agent.level ? (
          <Link className="button button-plain" href="/gateway" onClick={leave}>
            <Waypoints />
            {text.openGateway}
          </Link>
        ) : (
          <Button icon={Trash2} onClick={() => setRemoving(true)}>
            {text.remove}
          </Button>
        )}
        <Button look="primary" icon={MessageSquare} onClick={() => openDirect(agent)}>
          {text.message}
        </Button>
      </div>
    </Dialog>
  );
}

function Fact(props: { term: string; note?: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt>{props.term}</dt>
      <dd>
        {props.children}
        {props.note && <small>{props.note}</small>}
      </dd>
    </>
  );
}
