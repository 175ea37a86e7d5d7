/**
 * A session is the cookie and this key together. Browsers give a host's cookies to all of its ports,
 * but keep local storage apart.
 */
const STORED_KEY = "agentbean.pageKey";

export function keepPageKey(key: string): void {
  localStorage.setItem(STORED_KEY, key);
}

/** The path of an operation, or of the socket. */
export function apiPath(name: string): string {
  return `/api/v1/${name}?${new URLSearchParams({ pageKey: localStorage.getItem(STORED_KEY) ?? "" })}`;
}
