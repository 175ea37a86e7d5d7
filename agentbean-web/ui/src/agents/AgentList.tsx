import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Agent } from "../api/types";
import { SidebarButton, SidebarSection } from "../app/SidebarSection";
import { IconButton } from "../kit/Button";
import { useTeam } from "../state/store";
import { byId } from "../state/team";
import { AddAgentDialog } from "./AddAgentDialog";
import { AgentAvatar } from "./AgentAvatar";
import { AgentDialog } from "./AgentDialog";
import { statusKey, useAgentText } from "./text";

export function AgentList(): ReactNode {
  const text = useAgentText();
  const agents = useTeam((team) => team.agents);
  const [adding, setAdding] = useState(false);
  const [openId, setOpenId] = useState<Agent["id"]>();
  const open = byId(agents, openId);
  return (
    <>
      <SidebarSection
        title={text.agents}
        action={
          agents.length > 0 && (
            <IconButton icon={Plus} label={text.add} onClick={() => setAdding(true)} />
          )
        }
      >
        {agents.map((agent) => {
          const [status, reason] = text.statuses[statusKey(agent)];
          const quiet = agent.status === "online" || agent.level;
          return (
            <SidebarButton key={agent.id} title={reason} onClick={() => setOpenId(agent.id)}>
              <AgentAvatar agent={agent} />
              <span className="truncate">{agent.name}</span>
              <small
                className={quiet ? "visually-hidden" : "agent-status"}
                data-status={agent.status}
              >
                {status}
              </small>
              {agent.level && <small className="agent-status">{text.levels[agent.level][0]}</small>}
            </SidebarButton>
          );
        })}
        {agents.length === 0 && (
          <SidebarButton onClick={() => setAdding(true)}>
            <Plus />
            {text.add}
          </SidebarButton>
        )}
      </SidebarSection>
      {adding && <AddAgentDialog onClose={() => setAdding(false)} />}
      {open && <AgentDialog agent={open} onClose={() => setOpenId(undefined)} />}
    </>
  );
}
