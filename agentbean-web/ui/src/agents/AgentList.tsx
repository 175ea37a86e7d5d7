import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Agent } from "../api/types";
import { SidebarSection } from "../app/SidebarSection";
import { IconButton } from "../kit/Button";
import { useTeam } from "../state/store";
import { byId } from "../state/team";
import { AddAgentDialog } from "./AddAgentDialog";
import { AgentAvatar } from "./AgentAvatar";
import { AgentDialog } from "./AgentDialog";
import { useAgentText } from "./text";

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
          const [status, reason] = text.statuses[agent.problem ?? agent.status];
          return (
            <li key={agent.id}>
              <button
                type="button"
                className="sidebar-row"
                title={reason}
                onClick={() => setOpenId(agent.id)}
              >
                <AgentAvatar agent={agent} />
                <span className="truncate">{agent.name}</span>
                <small
                  className={agent.status === "online" ? "visually-hidden" : "agent-status"}
                  data-status={agent.status}
                >
                  {status}
                </small>
              </button>
            </li>
          );
        })}
        {agents.length === 0 && (
          <li>
            <button type="button" className="sidebar-row" onClick={() => setAdding(true)}>
              <Plus />
              {text.add}
            </button>
          </li>
        )}
      </SidebarSection>
      {adding && <AddAgentDialog onClose={() => setAdding(false)} />}
      {open && <AgentDialog agent={open} onClose={() => setOpenId(undefined)} />}
    </>
  );
}
