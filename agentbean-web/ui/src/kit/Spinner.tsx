import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { useKitText } from "./text";

export function Spinner(): ReactNode {
  return <LoaderCircle className="spinner" />;
}

/** Fills its parent, and shows only if the wait is long enough to notice. */
export function Loading(): ReactNode {
  return (
    <div className="loading" role="status" aria-label={useKitText().loading}>
      <Spinner />
    </div>
  );
}
