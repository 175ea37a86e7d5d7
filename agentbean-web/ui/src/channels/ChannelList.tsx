import { Hash, Lock, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { SidebarLink, SidebarSection } from "../app/SidebarSection";
import { WaitingCount } from "../approvals/WaitingList";
import { IconButton } from "../kit/Button";
import { openConversation } from "../messages/history";
import { useTeam } from "../state/store";
import { CreateChannelDialog } from "./CreateChannelDialog";
import { placePath } from "./paths";
import { useChannelText } from "./text";

export function ChannelList(): ReactNode {
  const text = useChannelText();
  const channels = useTeam((team) => team.channels);
  const [creating, setCreating] = useState(false);
  return (
    <>
      <SidebarSection
        title={text.channels}
        action={<IconButton icon={Plus} label={text.create} onClick={() => setCreating(true)} />}
      >
        {channels.map(({ id: channelId, name, private: isPrivate }) => (
          <SidebarLink
            key={channelId}
            href={placePath({ channelId })}
            // The page reports a failure when it is really opened.
            onIntent={() => void openConversation({ channelId }).catch(() => undefined)}
          >
            {isPrivate ? <Lock role="img" aria-label={text.private} /> : <Hash />}
            <span className="truncate">{name}</span>
            <WaitingCount channelId={channelId} />
          </SidebarLink>
        ))}
      </SidebarSection>
      {creating && <CreateChannelDialog onClose={() => setCreating(false)} />}
    </>
  );
}
