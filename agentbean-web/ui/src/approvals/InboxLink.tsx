import { Inbox } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useLocation } from "wouter";
import { SidebarLink } from "../app/SidebarSection";
import { useAppText } from "../app/text";
import { useTeam } from "../state/store";
import { byId } from "../state/team";
import { Notifier } from "./notifications";
import { useApprovalText } from "./text";
import { useMyApprovals } from "./waiting";
import { ApprovalCount } from "./WaitingMarks";

export function InboxLink(): ReactNode {
  return (
    <SidebarLink href="/inbox">
      <Inbox />
      <span className="truncate">{useAppText().inbox}</span>
      <ApprovalCount count={useMyApprovals().length} />
    </SidebarLink>
  );
}

/** Tells of new approvals: aloud, and by a browser notification. Mount it once the team is loaded. */
export function InboxAlerts(): ReactNode {
  const text = useApprovalText();
  const approvals = useMyApprovals();
  const [, navigate] = useLocation();
  const [notifier] = useState(() => new Notifier(approvals));
  useEffect(() => {
    notifier.update(
      approvals,
      ({ agentId, access }) => {
        const name = byId(useTeam.getState().agents, agentId)?.name ?? "";
        return access ? text.asks[access.scope](name) : text.needsYou(name);
      },
      () => {
        window.focus();
        navigate("/inbox");
      },
    );
  }, [notifier, approvals, text, navigate]);
  return (
    <div className="visually-hidden" aria-live="polite">
      {approvals.length > 0 && text.count(approvals.length)}
    </div>
  );
}
