import { memo, type ReactNode, useState } from "react";
import type { Message } from "../api/types";
import { AccessRow } from "../approvals/AccessRow";
import { useFormats } from "../preferences/language";
import { RunRow } from "../runs/RunRow";
import { MessageRow } from "./MessageRow";
import { NoticeRow } from "./NoticeRow";
import { OutgoingRow } from "./OutgoingRow";
import type { Row } from "./rows";
import { useMessageText } from "./text";

export const TimelineRow = memo(function TimelineRow({ row }: { row: Row }): ReactNode {
  return (
    <>
      {row.day !== undefined && <DayDivider day={row.day} />}
      {content(row)}
    </>
  );
});

// A plain function, so that one `RunRow` stays mounted as a live run becomes its answer.
function content(row: Row): ReactNode {
  switch (row.kind) {
    case "intro":
      return row.content;
    case "live":
      return <RunRow dispatch={row.dispatch} />;
    case "access":
      return <AccessRow approval={row.approval} />;
    case "outgoing":
      return <OutgoingRow outgoing={row.outgoing} continues={row.continues} />;
    case "message":
      return savedMessage(row.message, row.continues);
  }
}

export function savedMessage(message: Message, continues = false): ReactNode {
  if (message.run) return <RunRow message={message} run={message.run} />;
  if (message.senderKind === "system") return <NoticeRow message={message} />;
  return <MessageRow message={message} continues={continues} />;
}

function DayDivider({ day }: { day: number }): ReactNode {
  const text = useMessageText();
  const formats = useFormats();
  const [today] = useState(() => new Date().setHours(0, 0, 0, 0));
  const daysAgo = Math.round((today - day) / 86_400_000);
  return <div className="divider">{[text.today, text.yesterday][daysAgo] ?? formats.day(day)}</div>;
}
