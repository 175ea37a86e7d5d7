import { call } from "../api/hub";
import type { PageOfMessage } from "../api/types";
import { load, useTeam } from "../state/store";
import { type Place, placeKey, withMessages } from "./conversations";

const NEWEST_PAGE = 50;
const OLDER_PAGE = 100;

const inFlight = new Map<string, Promise<void>>();

function once(key: string, start: () => Promise<void>): Promise<void> {
  const running = inFlight.get(key) ?? start().finally(() => inFlight.delete(key));
  inFlight.set(key, running);
  return running;
}

function fetchPage({ channelId, threadId }: Place, cursor?: string): Promise<PageOfMessage> {
  const limit = cursor ? OLDER_PAGE : NEWEST_PAGE;
  return call("channel:history", { channelId, threadId, rootsOnly: !threadId, cursor, limit });
}

/** Loads a place's newest messages, unless they are there. Events then keep them current. */
export async function openConversation(place: Place): Promise<void> {
  const key = placeKey(place);
  if (useTeam.getState().conversations[key]) return;
  await once(key, () =>
    load(
      () =>
        Promise.all([
          fetchPage(place),
          place.threadId ? call("message:get", { messageId: place.threadId }) : undefined,
        ]),
      ({ conversations }, [page, root]) => {
        const opened = { messages: page.items.toReversed(), older: page.nextCursor ?? null, root };
        return { conversations: { ...conversations, [key]: opened } };
      },
    ),
  );
}

export async function loadOlder(place: Place): Promise<void> {
  const key = placeKey(place);
  const cursor = useTeam.getState().conversations[key]?.older;
  if (!cursor) return;
  await once(`${key} ${cursor}`, () =>
    load(
      () => fetchPage(place, cursor),
      ({ conversations }, page) => {
        const known = conversations[key];
        if (known?.older !== cursor) return {};
        const messages = withMessages(known.messages, page.items);
        const longer = { ...known, messages, older: page.nextCursor ?? null };
        return { conversations: { ...conversations, [key]: longer } };
      },
    ),
  );
}
