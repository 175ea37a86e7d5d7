import type { ReactNode } from "react";
import type { Approval } from "../api/types";
import { RowFrame } from "../messages/RowFrame";
import { useName } from "../state/names";
import { ApprovalCard } from "./ApprovalCard";

/** A paired agent's open request, at the end of its direct conversation. */
export function AccessRow({ approval }: { approval: Approval }): ReactNode {
  return (
    <RowFrame name={useName(approval.agentId) ?? ""} agent paired>
      <ApprovalCard approval={approval} />
    </RowFrame>
  );
}
