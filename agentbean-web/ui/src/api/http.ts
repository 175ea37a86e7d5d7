import { apiPath } from "./address";
import { unwrap } from "./errors";
import type { AckOfAnyValue, Input, OperationName, Output } from "./types";

const TIMEOUT_MS = 10_000;

/** Calls an operation over HTTP, which alone can set or clear the session's cookie. */
export async function post<Name extends OperationName>(
  name: Name,
  input: Input<Name>,
): Promise<Output<Name>> {
  const response = await fetch(apiPath(name), {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(input),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  return unwrap((await response.json()) as AckOfAnyValue) as Output<Name>;
}
