import { Folder, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { call, listAll } from "../api/hub";
import { NAME_CHARS } from "../api/limits";
import type { DeviceId, Project } from "../api/types";
import { useMe } from "../auth/session";
import { DevicePicker, useDeviceChoice } from "../devices/DevicePicker";
import { useDeviceText } from "../devices/text";
import { Button } from "../kit/Button";
import { Confirm } from "../kit/Confirm";
import { Dialog, DialogForm } from "../kit/Dialog";
import { Field } from "../kit/Field";
import { revealName } from "../kit/reveal";
import { useName } from "../state/names";
import { useTeam } from "../state/store";
import { byId } from "../state/team";
import { type Freshness, useLive } from "../state/useLive";
import { Rows, Section } from "./Section";
import { useGatewayText } from "./text";

/** Other people's devices come and go with no event to the reader. */
const FRESH: Freshness = { topics: ["projects"], pollMs: 15_000 };

export function Folders(): ReactNode {
  const text = useGatewayText();
  const { teamId } = useMe();
  const list = useLive(FRESH, "", () => listAll("project:list", { teamId }));
  const [sharing, setSharing] = useState(false);
  return (
    <Section
      title={text.folders}
      hint={text.foldersHint}
      actions={
        <Button small icon={Plus} onClick={() => setSharing(true)}>
          {text.share}
        </Button>
      }
    >
      <Rows
        list={list}
        empty={
          <p>
            {text.noFolders} <code>agentbean share DIR</code>
          </p>
        }
      >
        {(project) => <FolderRow key={project.id} project={project} />}
      </Rows>
      {sharing && <ShareDialog onClose={() => setSharing(false)} />}
    </Section>
  );
}

function FolderRow({ project }: { project: Project }): ReactNode {
  const text = useGatewayText();
  const deviceText = useDeviceText();
  const device = useTeam((team) => byId(team.devices, project.deviceId));
  const owner = useName(project.ownerId);
  const [asking, setAsking] = useState(false);
  const name = revealName(project.name);
  return (
    <li>
      <Folder />
      <div className="row-text">
        <div className="row-title">
          <strong>{name}</strong>
          <small>{device?.name ?? owner}</small>
        </div>
        {project.folder && <code className="muted">{revealName(project.folder)}</code>}
      </div>
      <div className="row-controls">
        <small className="state" data-on={project.online}>
          {project.online ? deviceText.online : deviceText.offline}
        </small>
        {project.unshare.allowed && (
          <Button small onClick={() => setAsking(true)}>
            {text.unshare}
          </Button>
        )}
      </div>
      {asking && (
        <Confirm
          title={text.unshareTitle(name)}
          action={text.unshare}
          onConfirm={() => call("project:unshare", { projectId: project.id })}
          onClose={() => setAsking(false)}
        >
          {text.unshareHint}
        </Confirm>
      )}
    </li>
  );
}

function ShareDialog({ onClose }: { onClose: () => void }): ReactNode {
  const text = useGatewayText();
  const choice = useDeviceChoice();
  const [folders, setFolders] = useState<Partial<Record<DeviceId, string>>>({});
  const [name, setName] = useState("");
  const { device } = choice;
  if (!device) {
    return (
      <Dialog title={text.share} onClose={onClose}>
        <p className="dialog-body muted">{text.needsDevice}</p>
      </Dialog>
    );
  }
  const folder = folders[device.id] ?? device.facts?.suggestedFolder ?? "";
  const share = (): Promise<unknown> =>
    call("project:share", {
      deviceId: device.id,
      folder: folder.trim(),
      name: name.trim() || null,
    });
  return (
    <Dialog title={text.share} onClose={onClose}>
      <DialogForm submitLabel={text.shareAction} onSubmit={share} onClose={onClose}>
        <p className="muted">{text.shareHint}</p>
        <DevicePicker {...choice} />
        <Field
          label={text.folder}
          hint={text.folderHint(device.name)}
          value={folder}
          onChange={(typed) => setFolders({ ...folders, [device.id]: typed })}
          required
          data-autofocus
        />
        <Field
          label={text.name}
          hint={text.projectNameHint}
          value={name}
          onChange={setName}
          maxLength={NAME_CHARS}
        />
      </DialogForm>
    </Dialog>
  );
}
