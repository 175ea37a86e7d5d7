import type { Device, RuntimeInfo } from "../api/types";
import { SCOUT } from "./kinds";

interface Runtimes {
  /** The coding agents that can be added now. */
  ready: RuntimeInfo[];
  /** Those that could be installed, the nearest to working first. */
  missing: RuntimeInfo[];
  builtIn: RuntimeInfo[];
}

export function runtimesOf(device: Device | undefined): Runtimes {
  const all = device?.facts?.runtimes ?? [];
  const inState = (wanted: RuntimeInfo["state"]): RuntimeInfo[] =>
    all.filter(({ id, state }) => id !== SCOUT && state === wanted);
  return {
    ready: inState("ready"),
    missing: [...inState("adapter_missing"), ...inState("missing")],
    builtIn: all.filter(({ id }) => id === SCOUT),
  };
}
