import { Hourglass } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../api/hub";
import type { Dispatch, WaitReason } from "../api/types";
import { WaitingTag } from "../approvals/WaitingMarks";
import { Button } from "../kit/Button";
import { Clock } from "../kit/Clock";
import { Spinner } from "../kit/Spinner";
import { useName } from "../state/names";
import { useDispatchDetail } from "./permissions";
import { useRunText } from "./text";

export function LiveStatus({ dispatch }: { dispatch: Dispatch }): ReactNode {
  const text = useRunText();
  const { status, waiting, startedAt } = dispatch;
  return (
    <>
      {status === "waiting_approval" ? (
        <WaitingTag />
      ) : (
        <span className="run-status">
          {waiting ? <Hourglass /> : <Spinner />}
          {status === "running" ? text.working : waiting ? text.queued : text.starting}
          {startedAt && <Clock since={startedAt} />}
        </span>
      )}
      <StopButton dispatch={dispatch} />
    </>
  );
}

export function StopButton({ dispatch }: { dispatch: Dispatch }): ReactNode {
  const text = useRunText();
  const name = useName(dispatch.agentId) ?? "";
  const cancel = useDispatchDetail(dispatch.id)?.cancel;
  return (
    <Button
      look="quiet"
      small
      aria-label={text.stopAgent(name)}
      disabled={!cancel?.allowed}
      title={cancel?.reason ?? undefined}
      onClick={() => call("dispatch:cancel", { dispatchId: dispatch.id })}
    >
      <span className="stop-mark" />
      {text.stop}
    </Button>
  );
}

export function WaitLine({ reason }: { reason: WaitReason }): ReactNode {
  const text = useRunText();
  const holder = useName(reason.kind === "folder_busy" ? reason.agentId : undefined);
  return (
    <p className="muted">
      {reason.kind === "folder_busy"
        ? text.folderBusy(holder ?? text.anotherAgent)
        : text.waits[reason.kind]}
    </p>
  );
}
