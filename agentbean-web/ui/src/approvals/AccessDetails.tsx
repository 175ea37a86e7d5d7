import type { ReactNode } from "react";
import type { AccessWish } from "../api/types";
import { revealName } from "../kit/reveal";
import { UntrustedPath, UntrustedText } from "../kit/Untrusted";
import { useApprovalText } from "./text";

export function AccessDetails({ wish }: { wish: AccessWish }): ReactNode {
  const text = useApprovalText();
  return (
    <dl className="access-details">
      <dt>{text.project}</dt>
      <dd>{revealName(wish.projectName)}</dd>
      <dt>{text.scopes[wish.scope]}</dt>
      <dd>
        {wish.path && <UntrustedPath path={wish.path} />}
        {wish.scope !== "file" && <small>{text.covers[wish.scope]}</small>}
      </dd>
      <dt>{text.reason}</dt>
      <dd>
        <Reason reason={wish.reason} />
        <small>{text.reasonHint}</small>
      </dd>
    </dl>
  );
}

/** One paragraph, so that it cannot lay out lines that pass for the page's own. */
export function Reason({ reason }: { reason: string }): ReactNode {
  return (
    <blockquote className="reason">
      <UntrustedText text={reason.replace(/[\t\n\r\p{Zs}]+/gu, " ").trim()} />
    </blockquote>
  );
}
