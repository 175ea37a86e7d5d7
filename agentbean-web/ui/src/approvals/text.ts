import type { OptionKind } from "../api/types";
import { defineText } from "../preferences/language";

export const useApprovalText = defineText(
  {
    approval: "Approval",
    runCommand: "Run this command",
    needed: "Needs approval",
    waiting: "Waiting for approval",
    count: (count: number) => `${count} waiting for approval`,
    expiresIn: "Expires in",
    expiryHint: "It is rejected if nobody answers in time.",
    onlyApprovers: (names: string[]) => `Waiting for ${names.join(" or ")} to answer.`,
    kinds: {
      allow_once: "Allows this request",
      allow_always: "Allows this request, and the agent may stop asking about others like it",
      reject_once: "Rejects this request",
      reject_always: "Rejects this request and others like it",
    } satisfies Record<OptionKind, string>,
  },
  {
    approval: "审批",
    runCommand: "运行此命令",
    needed: "需要审批",
    waiting: "等待审批",
    count: (count) => `${count} 项等待审批`,
    expiresIn: "剩余",
    expiryHint: "若无人及时处理，该请求将被拒绝。",
    onlyApprovers: (names) => `正在等待 ${names.join(" 或 ")} 处理。`,
    kinds: {
      allow_once: "允许本次请求",
      allow_always: "允许本次请求，智能体此后可能不再询问同类请求",
      reject_once: "拒绝本次请求",
      reject_always: "拒绝本次及同类请求",
    },
  },
);
