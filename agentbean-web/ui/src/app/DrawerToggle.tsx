import { Menu } from "lucide-react";
import type { ReactNode } from "react";
import { useMyApprovals } from "../approvals/waiting";
import { IconButton } from "../kit/Button";
import { setDrawer } from "./drawer";
import { useAppText } from "./text";

/** On a narrow screen, opens the sidebar and shows how many approvals wait in it. */
export function DrawerToggle(): ReactNode {
  const text = useAppText();
  const waiting = useMyApprovals().length;
  return (
    <span className="drawer-toggle">
      <IconButton icon={Menu} label={text.openNavigation} onClick={() => setDrawer(true)} />
      {waiting > 0 && <span className="count">{waiting}</span>}
    </span>
  );
}
