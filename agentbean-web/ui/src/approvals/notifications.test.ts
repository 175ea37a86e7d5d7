import { beforeEach, expect, test, vi } from "vitest";
import { Notifier } from "./notifications";

let shown, focused;

class FakeNotification {
  static permission;

  constructor(title) {
    this.title = title;
    shown.push(title);
  }

  close() {
    shown = shown.filter((title) => title !== this.title);
  }
}

beforeEach(() => {
  [shown, focused, FakeNotification.permission] = [[], false, "granted"];
  vi.stubGlobal("isSecureContext", true);
  vi.stubGlobal("Notification", FakeNotification);
  vi.stubGlobal("document", { hasFocus: () => focused });
});

const approvals = (...ids) => ids.map((id) => ({ id }));
const update = (notifier, ...ids) => notifier.update(approvals(...ids), ({ id }) => id, vi.fn());

test("a new approval is told once, and withdrawn when it is settled", () => {
  const notifier = new Notifier(approvals("old"));
  update(notifier, "old", "new");
  update(notifier, "old", "new", "newer");
  expect(shown).toEqual(["new", "newer"]);
  update(notifier, "newer");
  expect(shown).toEqual(["newer"]);
});

test("nothing is shown without leave, or to a reader who is looking, then or later", () => {
  const notifier = new Notifier([]);
  focused = true;
  update(notifier, "a");
  [focused, FakeNotification.permission] = [false, "default"];
  update(notifier, "a", "b");
  FakeNotification.permission = "granted";
  update(notifier, "a", "b");
  expect(shown).toEqual([]);
});
