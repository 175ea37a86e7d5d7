import { flushSync } from "react-dom";
import { create } from "zustand";

/** On a narrow screen, the sidebar slides over the page. */
export const useDrawer = create(() => ({ open: false }));

export function setDrawer(open: boolean): void {
  if (open === useDrawer.getState().open) return;
  flushSync(() => useDrawer.setState({ open }));
  document.getElementById(open ? "sidebar" : "content")?.focus();
}

matchMedia("(width < 760px)").addEventListener("change", () => setDrawer(false));
