import { ChevronsUpDown, LogOut, Waypoints } from "lucide-react";
import type { ReactNode } from "react";
import { AgentList } from "../agents/AgentList";
import { InboxLink } from "../approvals/InboxLink";
import { signOut, useMe } from "../auth/session";
import { ChannelList } from "../channels/ChannelList";
import { DeviceList } from "../devices/DeviceList";
import { DirectList } from "../dms/DirectList";
import { Avatar } from "../kit/Avatar";
import { Button } from "../kit/Button";
import { Popover } from "../kit/Popover";
import { PreferenceControls } from "../preferences/PreferenceControls";
import { useTeam } from "../state/store";
import { setDrawer } from "./drawer";
import { SidebarLink } from "./SidebarSection";
import { useAppText } from "./text";

export function Sidebar(): ReactNode {
  const text = useAppText();
  const me = useMe();
  const loaded = useTeam((team) => team.loaded);
  return (
    <nav
      id="sidebar"
      className="sidebar"
      aria-label={text.navigation}
      tabIndex={-1}
      onKeyDown={({ key, target }) => {
        const inDialog = (target as Element).closest("dialog");
        if (key === "Escape" && !inDialog) setDrawer(false);
      }}
    >
      <div className="sidebar-team">
        <img src="/icon.svg" alt="" width={22} height={22} />
        <span className="truncate">{me.teamName}</span>
      </div>
      <div className="sidebar-sections">
        {loaded && (
          <>
            <ul className="sidebar-section">
              <InboxLink />
              <SidebarLink href="/gateway">
                <Waypoints />
                <span className="truncate">{text.gateway}</span>
              </SidebarLink>
            </ul>
            <ChannelList />
            <DirectList />
            <AgentList />
            <DeviceList />
          </>
        )}
      </div>
      <Popover
        label={text.account}
        className="sidebar-row sidebar-account"
        trigger={
          <>
            <Avatar name={me.name} small />
            <span className="truncate">{me.name}</span>
            <ChevronsUpDown />
          </>
        }
      >
        <PreferenceControls />
        <hr />
        <Button look="quiet" icon={LogOut} onClick={signOut}>
          {text.signOut}
        </Button>
      </Popover>
    </nav>
  );
}
