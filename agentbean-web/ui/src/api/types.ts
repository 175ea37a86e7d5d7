import type { operations } from "./schema";

export type * from "./schema";

export type OperationName = keyof operations;

export type Input<Name extends OperationName> =
  operations[Name]["requestBody"]["content"]["application/json"];

export type Output<Name extends OperationName> = NonNullable<
  operations[Name]["responses"][200]["content"]["application/json"]["data"]
>;

export type Call = <Name extends OperationName>(
  name: Name,
  input: Input<Name>,
) => Promise<Output<Name>>;
