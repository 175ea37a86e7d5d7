import { Hash, Lock, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ChannelId } from "../api/types";
import { SidebarLink, SidebarSection } from "../app/SidebarSection";
import { WaitingCount } from "../approvals/WaitingMarks";
import { IconButton } from "../kit/Button";
import { openConversation } from "../messages/history";
import { useTeam } from "../state/store";
import { CreateChannelDialog } from "./CreateChannelDialog";
import { placePath } from "./paths";
import { useChannelText } from "./text";

export function ChannelList(): ReactNode {
  const text = useChannelText();
  const channels = useTeam((team) => team.channels).filter(({ direct }) => !direct);
  const [creating, setCreating] = useState(false);
  return (
    <>
      <SidebarSection
        title={text.channels}
        action={<IconButton icon={Plus} label={text.create} onClick={() => setCreating(true)} />}
      >
        {channels.map(({ id: channelId, name, private: isPrivate }) => (
          <ChannelLink key={channelId} channelId={channelId}>
            {isPrivate ? <Lock role="img" aria-label={text.private} /> : <Hash />}
            <span className="truncate">{name}</span>
          </ChannelLink>
        ))}
      </SidebarSection>
      {creating && <CreateChannelDialog onClose={() => setCreating(false)} />}
    </>
  );
}

export function ChannelLink(props: { channelId: ChannelId; children: ReactNode }): ReactNode {
  const { channelId, children } = props;
  return (
    <SidebarLink
      href={placePath({ channelId })}
      // The page reports a failure when it is really opened.
      onIntent={() => void openConversation({ channelId }).catch(() => undefined)}
    >
      {children}
      <WaitingCount channelId={channelId} />
    </SidebarLink>
  );
}
