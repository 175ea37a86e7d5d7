import { type ReactNode, useState } from "react";
import { call } from "../api/hub";
import { NAME_CHARS } from "../api/limits";
import type { PermissionMode, RuntimeInfo } from "../api/types";
import { CommandLine } from "../kit/Copy";
import { Dialog, DialogForm } from "../kit/Dialog";
import { Choice, Field } from "../kit/Field";
import { foldName } from "../messages/mentions";
import { useTeam } from "../state/store";
import { InstallList, MoreRuntimes } from "./InstallList";
import { useOffers } from "./runtimes";
import { useAgentText } from "./text";

function useFreeName(wanted: string): string {
  return useTeam(({ agents, members }) => {
    const taken = new Set([...agents, ...members].map(({ name }) => foldName(name)));
    let name = wanted;
    for (let number = 2; taken.has(foldName(name)); number++) name = `${wanted}-${number}`;
    return name;
  });
}

export function AddAgentDialog(props: { offerKey?: string; onClose: () => void }): ReactNode {
  const text = useAgentText();
  const { ready, missing } = useOffers();
  const [offerKey, setOfferKey] = useState(props.offerKey);
  const [typedName, setName] = useState<string>();
  const [typedFolder, setFolder] = useState<string>();
  const [chosenMode, setMode] = useState<PermissionMode>("default");
  const offer = ready.find(({ key }) => key === offerKey) ?? ready[0];
  const freeName = useFreeName(offer?.runtime.id ?? "");

  if (!offer) {
    return (
      <Dialog title={text.add} onClose={props.onClose}>
        <div className="dialog-body">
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

  const { device, runtime } = offer;
  const name = typedName ?? freeName;
  const folder = typedFolder ?? device.facts?.suggestedFolder ?? "";
  const create = (): Promise<unknown> =>
    call("agent:create", {
      deviceId: device.id,
      name,
      launch: { kind: "runtime", id: runtime.id },
      folder: folder.trim(),
      mode: chosenMode,
    });
  return (
    <Dialog title={text.add} onClose={props.onClose}>
      <DialogForm submitLabel={text.submit} onSubmit={create} onClose={props.onClose}>
        <fieldset className="field">
          <legend>{text.runtime}</legend>
          <div className="runtime-choices">
            {ready.map(({ key, label }) => (
              <Choice
                key={key}
                type="radio"
                name="runtime"
                label={label}
                checked={key === offer.key}
                onChange={() => {
                  setOfferKey(key);
                  setMode("default");
                }}
              />
            ))}
          </div>
          <MoreRuntimes missing={missing} />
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
          onChange={setFolder}
          required
        />
        <ModeChoices runtime={runtime} chosen={chosenMode} onChoose={setMode} />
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
