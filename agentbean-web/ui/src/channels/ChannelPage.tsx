import "./channels.css";
import { Hash, Lock } from "lucide-react";
import type { ReactNode } from "react";
import { FirstAgent } from "../agents/FirstAgent";
import { isCodingAgent, isScout } from "../agents/kinds";
import type { Channel, MessageId } from "../api/types";
import { Page } from "../app/Page";
import { useAnnouncement } from "../messages/announcements";
import { ConversationView } from "../messages/ConversationView";
import { ThreadPanel } from "../messages/ThreadPanel";
import { useTeam } from "../state/store";
import { ChannelAgents } from "./ChannelAgents";
import { ChannelIntro } from "./ChannelIntro";
import { useLoadChannelAgents } from "./members";
import { useChannelText } from "./text";

export function ChannelPage(props: { channel: Channel; threadId?: MessageId }): ReactNode {
  const { channel, threadId } = props;
  const text = useChannelText();
  const agents = useTeam((team) => team.agents);
  const hasAgents = agents.length > 0;
  // Every agent starts in `all`. Another channel's own introduction offers to add them.
  const firstRun = !hasAgents || (channel.name === "all" && !agents.some(isCodingAgent));
  useLoadChannelAgents(channel);
  return (
    <Page
      title={channel.name}
      icon={channel.private ? Lock : Hash}
      actions={hasAgents && <ChannelAgents channel={channel} />}
      panel={
        threadId && (
          <ThreadPanel
            key={threadId}
            channelId={channel.id}
            threadId={threadId}
            within={`#${channel.name}`}
          />
        )
      }
    >
      <ConversationView
        key={channel.id}
        channelId={channel.id}
        placeholder={text.placeholder(channel.name)}
        intro={<ChannelIntro channel={channel} />}
        whenEmpty={firstRun && <FirstAgent channel={channel} scout={agents.find(isScout)} />}
      />
      <Announcer channel={channel} />
    </Page>
  );
}

/** Reads new messages aloud. */
export function Announcer({ channel }: { channel: Channel }): ReactNode {
  const spoken = useAnnouncement(({ channelId, text }) => (channelId === channel.id ? text : ""));
  return (
    <div className="visually-hidden" aria-live="polite">
      {spoken}
    </div>
  );
}
