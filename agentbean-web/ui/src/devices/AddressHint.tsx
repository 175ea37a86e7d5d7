import { Info } from "lucide-react";
import type { ReactNode } from "react";
import { useDeviceText } from "./text";

/** Goes with a command for another computer, if the hub's address in it will not do there. */
export function AddressHint(): ReactNode {
  const text = useDeviceText();
  const loopback = /^(localhost|127(\.\d+){3}|\[::1])$/.test(location.hostname);
  if (!loopback && location.protocol === "https:") return null;
  return (
    <p className="note">
      <Info />
      <span>{loopback ? text.loopback(location.host) : text.plainHttp}</span>
    </p>
  );
}
