import type { Device, RuntimeInfo } from "../api/types";
import { useTeam } from "../state/store";

/** A runtime on one of the reader's devices. */
export interface Offer {
  key: string;
  device: Device;
  runtime: RuntimeInfo;
  /** Its name, with its device's if there are several. */
  label: string;
}

/** What can be added now, and what could be installed, those nearest to working first. */
export function useOffers(): { ready: Offer[]; missing: Offer[] } {
  const devices = useTeam((team) => team.devices);
  const offers = devices.flatMap((device) =>
    (device.facts?.runtimes ?? []).map((runtime) => ({
      key: `${device.id} ${runtime.id}`,
      device,
      runtime,
      label: devices.length > 1 ? `${runtime.name} · ${device.name}` : runtime.name,
    })),
  );
  const inState = (state: RuntimeInfo["state"]): Offer[] =>
    offers.filter(({ runtime }) => runtime.state === state);
  return {
    ready: inState("ready"),
    missing: [...inState("adapter_missing"), ...inState("missing")],
  };
}
