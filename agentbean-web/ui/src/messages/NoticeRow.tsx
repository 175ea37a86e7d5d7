import { CirclePause, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../api/hub";
import type { Message } from "../api/types";
import { Button } from "../kit/Button";
import { useFormats } from "../preferences/language";
import { useName } from "../state/names";
import { useMessageText } from "./text";

export function NoticeRow({ message }: { message: Message }): ReactNode {
  const text = useMessageText();
  const formats = useFormats();
  const name = useName(message.agentId) ?? message.senderName;
  const { notice } = message;
  const chain = notice?.kind === "chain_stopped" ? notice : undefined;
  const wordings = {
    chain_stopped: chain?.continued ? text.chainContinued : text.chainStopped,
    session_lost: text.sessionLost(name),
    session_reset: text.sessionReset(name),
  };
  return (
    <div className="row notice" title={formats.full(message.createdAt)}>
      <div className="row-gutter">{chain ? <CirclePause /> : <RefreshCw />}</div>
      <div className="hint">
        <span>{notice ? wordings[notice.kind] : message.body}</span>
        {chain && !chain.continued && (
          <Button small onClick={() => call("chain:continue", { chainId: chain.chainId })}>
            {text.continue}
          </Button>
        )}
      </div>
    </div>
  );
}
