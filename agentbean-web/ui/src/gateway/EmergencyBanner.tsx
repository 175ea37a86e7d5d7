import { OctagonAlert } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../api/hub";
import { useMe } from "../auth/session";
import { Button } from "../kit/Button";
import { defineText, useFormats } from "../preferences/language";
import { useGateway } from "./status";

const useText = defineText(
  {
    holds: (since: string) => `Emergency disconnect since ${since}. Paired agents are locked out.`,
    lift: "Lift",
    liftHint: "Paired agents can call again, at Chat only.",
  },
  {
    holds: (since) => `自 ${since} 起已紧急断开，配对智能体均无法接入。`,
    lift: "解除",
    liftHint: "配对智能体可以重新调用，级别为“仅聊天”。",
  },
);

export function EmergencyBanner(): ReactNode {
  const text = useText();
  const formats = useFormats();
  const { teamId } = useMe();
  const { gateway } = useGateway();
  if (!gateway?.disconnectedAt) return null;
  return (
    <div className="banner banner-danger">
      <OctagonAlert />
      <span>{text.holds(formats.moment(gateway.disconnectedAt))}</span>
      {gateway.manage.allowed && (
        <Button small title={text.liftHint} onClick={() => call("gateway:resume", { teamId })}>
          {text.lift}
        </Button>
      )}
    </div>
  );
}
