import "./devices.css";
import { CircleCheck, TimerOff } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { messageOf } from "../api/errors";
import { call } from "../api/hub";
import type { Device, DeviceInvite } from "../api/types";
import { useMe } from "../auth/session";
import { Button } from "../kit/Button";
import { Clock, useNow } from "../kit/Clock";
import { CommandLine } from "../kit/Copy";
import { Dialog } from "../kit/Dialog";
import { shellCommand } from "../kit/shell";
import { Loading, Spinner } from "../kit/Spinner";
import { useKitText } from "../kit/text";
import { useTeam } from "../state/store";
import { byId } from "../state/team";
import { AddressHint } from "./AddressHint";
import { useDeviceText } from "./text";

export function AddDeviceDialog({ onClose }: { onClose: () => void }): ReactNode {
  const text = useDeviceText();
  const kitText = useKitText();
  const { teamId, teamSlug } = useMe();
  const devices = useTeam((team) => team.devices);
  const [before] = useState(devices);
  const arrived = devices.find(({ id }) => !byId(before, id));
  const [invite, setInvite] = useState<DeviceInvite>();
  const [error, setError] = useState<string>();
  const wanted = !invite && !error;
  useEffect(() => {
    if (!wanted) return;
    call("device-invite:create", { teamId }).then(setInvite, (error: unknown) =>
      setError(messageOf(error)),
    );
  }, [wanted, teamId]);

  return (
    <Dialog title={text.add} onClose={onClose}>
      <div className="dialog-body invite">
        <p className="muted">{text.addHint}</p>
        {wanted && <Loading />}
        {error && (
          <div className="hint hint-danger" role="alert">
            <span>{error}</span>
            <Button small onClick={() => setError(undefined)}>
              {kitText.retry}
            </Button>
          </div>
        )}
        {invite && (
          <>
            <ol className="instructions">
              <li>
                <strong>{text.join}</strong>
                <CommandLine
                  command={shellCommand(
                    ...["agentbean", "device", "connect", "--invite-code", invite.code],
                    ...["--server-url", location.origin, "--profile-id", teamSlug, "--no-service"],
                  )}
                />
                {!arrived && <Expiry invite={invite} onRenew={() => setInvite(undefined)} />}
              </li>
              <li>
                <strong>{text.run}</strong>
                <CommandLine command="agentbean-daemon" />
              </li>
            </ol>
            <AddressHint />
          </>
        )}
      </div>
      <div className="dialog-actions">
        <div className="arrival" role="status">
          {invite && <Arrival device={arrived} />}
        </div>
        <Button look={arrived?.online ? "primary" : "plain"} onClick={onClose}>
          {arrived?.online ? kitText.done : kitText.close}
        </Button>
      </div>
    </Dialog>
  );
}

function Expiry({ invite, onRenew }: { invite: DeviceInvite; onRenew: () => void }): ReactNode {
  const text = useDeviceText();
  if (useNow() < invite.expiresAt) {
    return (
      <small>
        {text.expiresIn} <Clock until={invite.expiresAt} />
      </small>
    );
  }
  return (
    <div className="hint hint-warning">
      <TimerOff />
      <span>{text.expired}</span>
      <Button small onClick={onRenew}>
        {text.renew}
      </Button>
    </div>
  );
}

function Arrival({ device }: { device?: Device }): ReactNode {
  const text = useDeviceText();
  const words = device?.online ? text.connected : text.joined;
  return (
    <>
      {device?.online ? <CircleCheck /> : <Spinner />}
      <span>{device ? words(device.name) : text.waiting}</span>
    </>
  );
}
