import { type ReactNode, useId, useState } from "react";
import type { Device, DeviceId } from "../api/types";
import { useTeam } from "../state/store";
import { byId } from "../state/team";
import { useDeviceText } from "./text";

export interface DeviceChoice {
  devices: Device[];
  /** At first, the oldest that is connected. */
  device?: Device;
  choose: (id: DeviceId) => void;
}

/** A choice among the reader's devices that have ever connected. */
export function useDeviceChoice(initial?: DeviceId): DeviceChoice {
  const devices = useTeam((team) => team.devices).filter(({ facts }) => facts);
  const [chosen, choose] = useState(initial);
  const device = byId(devices, chosen) ?? devices.find(({ online }) => online) ?? devices[0];
  // A device that comes or goes must not change the target of a half-filled form.
  if (device && device.id !== chosen) choose(device.id);
  return { devices, device, choose };
}

/** Shown only when there is something to choose. */
export function DevicePicker({ devices, device, choose }: DeviceChoice): ReactNode {
  const text = useDeviceText();
  const id = useId();
  if (devices.length < 2) return null;
  return (
    <div className="field">
      <label htmlFor={id}>{text.device}</label>
      <select id={id} value={device?.id} onChange={({ target }) => choose(target.value)}>
        {devices.map(({ id, name, online }) => (
          <option key={id} value={id}>
            {online ? name : `${name} · ${text.offline}`}
          </option>
        ))}
      </select>
    </div>
  );
}
