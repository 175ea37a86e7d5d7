import { ArrowRight, CirclePause } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../api/hub";
import { useMe } from "../auth/session";
import { Avatar } from "../kit/Avatar";
import { Button } from "../kit/Button";
import { UntrustedText } from "../kit/Untrusted";
import type { Freshness } from "../state/useLive";
import { Pager, usePaged } from "./paging";
import { Rows, Section, Time } from "./Section";
import { useGateway } from "./status";
import { useGatewayText } from "./text";

const FRESH: Freshness = { topics: ["messages"] };

export function Messages(): ReactNode {
  const text = useGatewayText();
  const { teamId } = useMe();
  const list = usePaged(FRESH, "", (paging) => call("gateway:messages", { teamId, ...paging }));
  return (
    <>
      <StoppedExchanges />
      <Section title={text.tabs.messages} hint={text.messagesHint}>
        <Rows list={list} empty={text.noMessages}>
          {({ id, from, to, channel, content, createdAt }) => (
            <li key={`${id} ${to.id}`}>
              <Avatar name={from.name} agent={from.kind === "agent"} small />
              <div className="row-text">
                <div className="row-title">
                  <strong>{from.name}</strong>
                  <ArrowRight role="img" aria-label={text.to} />
                  <strong>{to.name}</strong>
                  {channel && <small>#{channel}</small>}
                  <Time at={createdAt} />
                </div>
                <UntrustedText text={content} />
              </div>
            </li>
          )}
        </Rows>
        <Pager list={list} />
      </Section>
    </>
  );
}

export function StoppedExchanges(): ReactNode {
  const text = useGatewayText();
  const stopped = useGateway(({ gateway }) => gateway?.stopped);
  if (!stopped?.length) return null;
  return (
    <Section title={text.stopped} hint={text.stoppedHint}>
      <ul className="rows rows-warning">
        {stopped.map(({ channelId, name, stoppedAt }) => (
          <li key={channelId}>
            <CirclePause />
            <div className="row-text row-title">
              <strong>{name}</strong>
              <Time at={stoppedAt} />
            </div>
            <Button small onClick={() => call("gateway:continue", { channelId })}>
              {text.letGoOn}
            </Button>
          </li>
        ))}
      </ul>
    </Section>
  );
}
