import type { ComponentProps, ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { setDrawer } from "./drawer";

interface SectionProps {
  title: string;
  action?: ReactNode;
  /** `<li>` elements. */
  children: ReactNode;
}

export function SidebarSection({ title, action, children }: SectionProps): ReactNode {
  return (
    <section className="sidebar-section" aria-label={title}>
      <div className="sidebar-heading">
        <h2>{title}</h2>
        {action}
      </div>
      <ul>{children}</ul>
    </section>
  );
}

interface LinkProps {
  href: string;
  /** Called when the link is about to be followed, to fetch ahead. */
  onIntent?: () => void;
  children: ReactNode;
}

export function SidebarLink({ href, onIntent, children }: LinkProps): ReactNode {
  const [path] = useLocation();
  return (
    <li>
      <Link
        className="sidebar-row"
        href={href}
        aria-current={`${path}/`.startsWith(`${href}/`) ? "page" : undefined}
        onPointerEnter={onIntent}
        onFocus={onIntent}
        onClick={() => setDrawer(false)}
      >
        {children}
      </Link>
    </li>
  );
}

export function SidebarButton(props: ComponentProps<"button">): ReactNode {
  return (
    <li>
      <button type="button" className="sidebar-row" {...props} />
    </li>
  );
}
