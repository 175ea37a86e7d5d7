import type { ReactNode } from "react";
import type { AccessRequest, Grant } from "../api/types";
import { revealName } from "../kit/reveal";
import { UntrustedPath } from "../kit/Untrusted";
import { useGatewayText } from "./text";

/** Who may read what, or asked to. */
export function Target({ of }: { of: AccessRequest | Grant }): ReactNode {
  const text = useGatewayText();
  return (
    <>
      <div className="row-title">
        <strong>{of.agentName}</strong>
        <small>{text.scopeIn[of.scope](revealName(of.projectName))}</small>
      </div>
      {of.path && <UntrustedPath path={of.path} />}
    </>
  );
}
