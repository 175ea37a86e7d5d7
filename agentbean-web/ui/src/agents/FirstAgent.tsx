import { Bot, Laptop, Plus, Telescope, Waypoints } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Agent, Channel } from "../api/types";
import { DevicePicker, useDeviceChoice } from "../devices/DevicePicker";
import { Button } from "../kit/Button";
import { CommandLine } from "../kit/Copy";
import { EmptyState } from "../kit/EmptyState";
import { useTeam } from "../state/store";
import { AddAgentDialog } from "./AddAgentDialog";
import { InstallList, MoreRuntimes } from "./InstallList";
import { isGatewayOnly } from "./kinds";
import { runtimesOf } from "./runtimes";
import { ScoutIntro } from "./ScoutIntro";
import { useAgentText } from "./text";

/** The next step for a team with no coding agent. */
export function FirstAgent({ channel, scout }: { channel: Channel; scout?: Agent }): ReactNode {
  const text = useAgentText();
  const gatewayOnly = useTeam(isGatewayOnly);
  const hasDevice = useTeam((team) => team.devices.some(({ facts }) => facts));
  if (gatewayOnly) {
    return (
      <EmptyState icon={Waypoints} title={text.gatewayTitle}>
        <p>{text.gatewayHint}</p>
        <Link className="button button-primary" href="/gateway">
          {text.openGateway}
        </Link>
      </EmptyState>
    );
  }
  if (scout) {
    return (
      <EmptyState icon={Telescope} title={text.scoutTitle(scout.name)}>
        <ScoutIntro scout={scout} channel={channel} />
        <CodingAgents />
      </EmptyState>
    );
  }
  return hasDevice ? (
    <EmptyState icon={Bot} title={text.firstTitle}>
      <CodingAgents />
    </EmptyState>
  ) : (
    <EmptyState icon={Laptop} title={text.noDeviceTitle}>
      <p>{text.noDeviceHint}</p>
      <CommandLine command="agentbean up" />
    </EmptyState>
  );
}

/** The coding agents that are ready to add, or how to install one. */
export function CodingAgents({ folded }: { folded?: boolean }): ReactNode {
  const text = useAgentText();
  const choice = useDeviceChoice();
  const { ready, missing } = runtimesOf(choice.device);
  const [adding, setAdding] = useState<string>();
  if (!choice.device) return null;
  const mustInstall = ready.length === 0;
  if (mustInstall && folded) return <MoreRuntimes missing={missing} label={text.installTitle} />;
  return (
    <section className="coding-agents">
      <h3>{mustInstall ? text.installTitle : text.readyTitle}</h3>
      <p>{mustInstall ? text.installHint : text.firstHint}</p>
      <DevicePicker {...choice} />
      {mustInstall ? (
        <InstallList missing={missing} />
      ) : (
        <>
          <div className="offers">
            {ready.map(({ id, name }) => (
              <Button key={id} look="primary" icon={Plus} onClick={() => setAdding(id)}>
                {text.addNamed(name)}
              </Button>
            ))}
          </div>
          <MoreRuntimes missing={missing} />
        </>
      )}
      {adding && (
        <AddAgentDialog
          deviceId={choice.device.id}
          runtimeId={adding}
          onClose={() => setAdding(undefined)}
        />
      )}
    </section>
  );
}
