import { useEffect, useState } from "react";
import { call } from "../api/hub";
import type { DispatchDetail, DispatchId } from "../api/types";

/** What the hub lets the reader do with a dispatch, asked again whenever `version` changes. */
export function useDispatchDetail(
  dispatchId: DispatchId,
  version?: unknown,
): DispatchDetail | undefined {
  const [detail, setDetail] = useState<DispatchDetail>();
  useEffect(() => {
    let wanted = true;
    call("dispatch:get", { dispatchId }).then(
      (answer) => wanted && setDetail(answer),
      // Without an answer, the actions stay unavailable.
      () => undefined,
    );
    return () => {
      wanted = false;
    };
  }, [dispatchId, version]);
  return detail;
}
