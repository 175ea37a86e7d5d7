import { CornerDownLeft } from "lucide-react";
import type { ReactNode } from "react";
import type { Agent, Channel } from "../api/types";
import { Button } from "../kit/Button";
import { send } from "../messages/outbox";
import { useAgentText } from "./text";

const EXAMPLES = ["find TODO", "list", "show README.md"];

/** What scout is, and first messages that are ready to send. */
export function ScoutIntro({ scout, channel }: { scout: Agent; channel: Channel }): ReactNode {
  const text = useAgentText();
  const mention = channel.direct ? "" : `@${scout.name} `;
  return (
    <div className="scout-intro">
      <p>{text.scoutHint(`@${scout.name}`)}</p>
      <div className="offers" role="group" aria-label={text.sendOne}>
        {EXAMPLES.map((example) => (
          <Button
            key={example}
            title={text.sendOne}
            onClick={() => send({ channelId: channel.id }, mention + example)}
          >
            <code>{mention + example}</code>
            <CornerDownLeft />
          </Button>
        ))}
      </div>
    </div>
  );
}
