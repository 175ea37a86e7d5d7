import { Fragment, type ReactNode, useState } from "react";
import { excerpt, reveal, revealName } from "./reveal";
import { useKitText } from "./text";

const FOLDED_CHARS = 280;
const FOLDED_LINES = 6;

/** The part of a text to show, and the button that shows the rest. */
function useFolded(whole: string): [shown: string, unfold: ReactNode] {
  const text = useKitText();
  const [unfolded, setUnfolded] = useState(false);
  const start = excerpt(whole, FOLDED_CHARS, FOLDED_LINES);
  if (start === whole) return [whole, null];
  return [
    unfolded ? whole : `${start}…`,
    <button
      type="button"
      className="unfold"
      aria-expanded={unfolded}
      onClick={() => setUnfolded(!unfolded)}
    >
      {unfolded ? text.showLess : text.showAll}
    </button>,
  ];
}

/** An agent's words as plain text, which cannot hide characters or crowd out what is around it. */
export function UntrustedText({ text }: { text: string }): ReactNode {
  const [shown, unfold] = useFolded(reveal(text));
  return (
    <>
      <span className="untrusted" dir="auto">
        {shown}
      </span>
      {unfold}
    </>
  );
}

/** The same for a path. Its parts keep their order in any script. */
export function UntrustedPath({ path }: { path: string }): ReactNode {
  const [shown, unfold] = useFolded(path.split("/").map(revealName).join("/"));
  return (
    <>
      <code className="untrusted" dir="ltr">
        {shown.split("/").map((part, index) => (
          <Fragment key={index}>
            {index > 0 && "/"}
            <bdi dir="ltr">{part}</bdi>
          </Fragment>
        ))}
      </code>
      {unfold}
    </>
  );
}
