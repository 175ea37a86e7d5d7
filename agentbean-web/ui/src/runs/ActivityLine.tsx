import { ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Dispatch } from "../api/types";
import { Spinner } from "../kit/Spinner";
import { useName } from "../state/names";
import { StopButton } from "./LiveStatus";
import { useRunText } from "./text";

/** Who is at work here. It keeps Stop in reach when a long answer's heading has scrolled away. */
export function ActivityLine({ live }: { live: Dispatch[] }): ReactNode {
  return (
    <div className="activity" role="status">
      {live.map((run) => run.status !== "queued" && <Activity key={run.id} dispatch={run} />)}
    </div>
  );
}

function Activity({ dispatch }: { dispatch: Dispatch }): ReactNode {
  const text = useRunText();
  const name = useName(dispatch.agentId) ?? "";
  const waits = dispatch.status === "waiting_approval";
  return (
    <span className="run-status">
      {waits ? <ShieldAlert /> : <Spinner />}
      <span className="truncate">{waits ? text.isWaiting(name) : text.isWorking(name)}</span>
      <StopButton dispatch={dispatch} />
    </span>
  );
}
