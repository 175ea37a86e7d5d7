import { Socket } from "./socket";
import type { Call, Input, OperationName, Output } from "./types";

export const socket = new Socket();

/** Calls an operation. It waits out a lost connection, and rejects only with a `Refusal`. */
export const call: Call = (name, input) => socket.call(name, input);

export interface Page<Item> {
  items: Item[];
  nextCursor?: string | null;
}

type ListName = {
  [Name in OperationName]: Output<Name> extends Page<unknown> ? Name : never;
}[OperationName];

type Item<Name extends ListName> = Output<Name> extends Page<infer Found> ? Found : never;

/** Every page of a list. */
export async function listAll<Name extends ListName>(
  name: Name,
  input: Input<Name>,
): Promise<Item<Name>[]> {
  const items: Item<Name>[] = [];
  let cursor: string | null | undefined;
  do {
    const page = (await call(name, { ...input, cursor, limit: 500 })) as Page<Item<Name>>;
    items.push(...page.items);
    cursor = page.nextCursor;
  } while (cursor);
  return items;
}
