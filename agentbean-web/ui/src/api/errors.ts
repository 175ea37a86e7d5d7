import type { AckOfAnyValue, ApiError, ErrorCode } from "./types";

/** The hub's refusal of a call. */
export class Refusal extends Error {
  readonly code: ErrorCode;

  constructor({ code, message }: ApiError) {
    super(message);
    this.code = code;
  }
}

export function isRefusal(error: unknown, code: ErrorCode): boolean {
  return error instanceof Refusal && error.code === code;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function unwrap(ack: AckOfAnyValue): unknown {
  if (ack.error) throw new Refusal(ack.error);
  return ack.data;
}
