import type { Approval, ApprovalId } from "../api/types";

/** Undefined where the browser has no notifications, as on a hub served over plain HTTP. */
export function notificationPermission(): NotificationPermission | undefined {
  return isSecureContext && "Notification" in globalThis ? Notification.permission : undefined;
}

/** Keeps one browser notification for each approval that arrives while the reader is elsewhere. */
export class Notifier {
  readonly #known = new Map<ApprovalId, Notification | undefined>();

  /** Those that already wait are no news. */
  constructor(waiting: Approval[]) {
    for (const { id } of waiting) this.#known.set(id, undefined);
  }

  update(waiting: Approval[], title: (approval: Approval) => string, open: () => void): void {
    for (const [id, notification] of this.#known) {
      if (waiting.some((approval) => approval.id === id)) continue;
      notification?.close();
      this.#known.delete(id);
    }
    for (const approval of waiting) {
      if (!this.#known.has(approval.id)) {
        this.#known.set(approval.id, notify(approval.id, title(approval), open));
      }
    }
  }
}

/** It holds none of the agent's own text, since it may show on a locked screen. */
function notify(tag: string, title: string, open: () => void): Notification | undefined {
  if (notificationPermission() !== "granted" || document.hasFocus()) return undefined;
  try {
    // With one tag, several tabs show one notification.
    const notification = new Notification(title, { tag, icon: "/icon.svg" });
    notification.onclick = open;
    return notification;
  } catch {
    // Phones allow them only from a service worker.
    return undefined;
  }
}
