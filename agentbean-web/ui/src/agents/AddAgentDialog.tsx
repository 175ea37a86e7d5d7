import { type ReactNode, useState } from "react";
import { call } from "../api/hub";
import { NAME_CHARS } from "../api/limits";
import type { DeviceId, PermissionMode, RuntimeInfo } from "../api/types";
import { DevicePicker, useDeviceChoice } from "../devices/DevicePicker";
import { CommandLine } from "../kit/Copy";
import { Dialog, DialogForm } from "../kit/Dialog";
import { Choice, Field } from "../kit/Field";
import { foldName } from "../messages/mentions";
import { useTeam } from "../state/store";
import { byId } from "../state/team";
import { InstallList, MoreRuntimes } from "./InstallList";
import { SCOUT } from "./kinds";
import { runtimesOf } from "./runtimes";
import { useAgentText } from "./text";

function useFreeName(wanted: string): string {
  return useTeam(({ agents, members }) => {
    const taken = new Set([...agents, ...members].map(({ name }) => foldName(name)));
    let name = wanted;
    for (let number = 2; taken.has(foldName(name)); number++) name = `${wanted}-${number}`;
    return name;
  });
}

interface AddAgentProps {
  deviceId?: DeviceId;
  runtimeId?: string;
  onClose: () => void;
}

export function AddAgentDialog({ deviceId, runtimeId, onClose }: AddAgentProps): ReactNode {
  const text = useAgentText();
  const choice = useDeviceChoice(deviceId);
  const { device } = choice;
  const { ready, missing, builtIn } = runtimesOf(device);
  const offered = [...ready, ...builtIn];
  const [chosenId, setRuntimeId] = useState(runtimeId);
  const [typedName, setName] = useState<string>();
  // A path and a mode mean nothing on another device, or for another runtime.
  const [folders, setFolders] = useState<Partial<Record<DeviceId, string>>>({});
  const [chosen, setChosen] = useState<{ runtimeId: string; mode: PermissionMode }>();
  const runtime = byId(offered, chosenId) ?? offered[0];
  const freeName = useFreeName(runtime?.id ?? "");

  if (!device || !runtime) {
    return (
      <Dialog title={text.add} onClose={onClose}>
        <div className="dialog-body">
          <DevicePicker {...choice} />
          <p className="muted">{missing.length > 0 ? text.installHint : text.noDeviceHint}</p>
          {missing.length > 0 ? (
            <InstallList missing={missing} />
          ) : (
            <CommandLine command="agentbean up" />
          )}
        </div>
      </Dialog>
    );
  }

  const name = typedName ?? freeName;
  const folder = folders[device.id] ?? device.facts?.suggestedFolder ?? "";
  const chosenMode = chosen?.runtimeId === runtime.id ? chosen.mode : "default";
  const create = (): Promise<unknown> =>
    call("agent:create", {
      deviceId: device.id,
      name,
      launch: { kind: "runtime", id: runtime.id },
      folder: folder.trim(),
      mode: chosenMode,
    });
  return (
    <Dialog title={text.add} onClose={onClose}>
      <DialogForm submitLabel={text.submit} onSubmit={create} onClose={onClose}>
        <DevicePicker {...choice} />
        <fieldset className="field">
          <legend>{text.runtime}</legend>
          <div className="runtime-choices">
            {offered.map(({ id, name }) => (
              <Choice
                key={id}
                type="radio"
                name="runtime"
                label={name}
                checked={id === runtime.id}
                onChange={() => setRuntimeId(id)}
              />
            ))}
          </div>
          {runtime.id === SCOUT && <small>{text.scoutHint(runtime.name)}</small>}
          <MoreRuntimes
            missing={missing}
            label={ready.length > 0 ? undefined : text.installTitle}
          />
        </fieldset>
        <Field
          label={text.name}
          hint={text.nameHint(name)}
          value={name}
          onChange={setName}
          maxLength={NAME_CHARS}
          required
          data-autofocus
        />
        <Field
          label={text.folder}
          hint={text.folderHint}
          value={folder}
          onChange={(typed) => setFolders({ ...folders, [device.id]: typed })}
          required
        />
        <ModeChoices
          runtime={runtime}
          chosen={chosenMode}
          onChoose={(mode) => setChosen({ runtimeId: runtime.id, mode })}
        />
      </DialogForm>
    </Dialog>
  );
}

interface ModeChoicesProps {
  runtime: RuntimeInfo;
  chosen: PermissionMode;
  onChoose: (mode: PermissionMode) => void;
}

/** A runtime that cannot hold `default` starts with nothing chosen, so its owner must choose. */
function ModeChoices({ runtime, chosen, onChoose }: ModeChoicesProps): ReactNode {
  const text = useAgentText();
  // `delegate` is for agents that another agent calls.
  const modes = runtime.modes.filter(({ mode }) => mode !== "delegate");
  return (
    <fieldset className="field">
      <legend>{text.mode}</legend>
      {!modes.some(({ mode }) => mode === "default") && (
        <p className="hint hint-warning">{text.chooseMode(runtime.name)}</p>
      )}
      <div className="mode-choices">
        {modes.map(({ mode, risk }) => (
          <Choice
            key={mode}
            type="radio"
            name="mode"
            required
            checked={mode === chosen}
            onChange={() => onChoose(mode)}
            hint={text.modes[mode][1]}
            label={
              <>
                {text.modes[mode][0]}
                {risk !== "normal" && (
                  <span className={`tag tag-${risk === "elevated" ? "warning" : "danger"}`}>
                    {text.risks[risk]}
                  </span>
                )}
              </>
            }
          />
        ))}
      </div>
    </fieldset>
  );
}
