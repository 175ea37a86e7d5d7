import type { LucideIcon } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { useMyApprovals } from "../approvals/waiting";
import { DrawerToggle } from "./DrawerToggle";

interface PageProps {
  title: string;
  icon?: LucideIcon;
  actions?: ReactNode;
  /** A side panel, which covers the page on a narrow screen. */
  panel?: ReactNode;
  children: ReactNode;
}

/** The frame of every page: its header, the window's title, and a side panel. */
export function Page({ title, icon: Icon, actions, panel, children }: PageProps): ReactNode {
  const waiting = useMyApprovals().length;
  useEffect(() => {
    document.title = `${waiting > 0 ? `(${waiting}) ` : ""}${title} · AgentBean`;
  }, [title, waiting]);
  return (
    <div className="page" data-panel={Boolean(panel)}>
      <div className="page-main">
        <header className="bar">
          <DrawerToggle />
          {Icon && <Icon />}
          <h1>{title}</h1>
          {actions}
        </header>
        {children}
      </div>
      {panel}
    </div>
  );
}
