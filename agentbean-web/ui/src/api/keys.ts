/** A random id. `crypto.randomUUID` would do, but is absent on a hub served over plain HTTP. */
export function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
