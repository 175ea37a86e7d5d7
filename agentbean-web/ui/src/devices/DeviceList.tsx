import { Laptop, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { SidebarButton, SidebarSection } from "../app/SidebarSection";
import { IconButton } from "../kit/Button";
import { useTeam } from "../state/store";
import { AddDeviceDialog } from "./AddDeviceDialog";
import { useDeviceText } from "./text";

export function DeviceList(): ReactNode {
  const text = useDeviceText();
  const devices = useTeam((team) => team.devices);
  const [adding, setAdding] = useState(false);
  const add = (): void => setAdding(true);
  return (
    <>
      <SidebarSection
        title={text.devices}
        action={devices.length > 0 && <IconButton icon={Plus} label={text.add} onClick={add} />}
      >
        {devices.map(({ id, name, online }) => (
          <li key={id} className="sidebar-row">
            <Laptop />
            <span className="truncate">{name}</span>
            <small className={online ? "visually-hidden" : undefined}>
              {online ? text.online : text.offline}
            </small>
          </li>
        ))}
        {devices.length === 0 && (
          <SidebarButton onClick={add}>
            <Plus />
            {text.add}
          </SidebarButton>
        )}
      </SidebarSection>
      {adding && <AddDeviceDialog onClose={() => setAdding(false)} />}
    </>
  );
}
