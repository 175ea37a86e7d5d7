import type { ReactNode } from "react";
import { CommandLine } from "../kit/Copy";
import { defineText } from "../preferences/language";
import { PreferenceControls } from "../preferences/PreferenceControls";
import type { Absence } from "./session";

const useText = defineText<Record<Absence, [title: string, remedy: string]>>(
  {
    signed_out: [
      "Sign in to AgentBean",
      "Run this on the computer where AgentBean runs. It opens a one-time sign-in link.",
    ],
    link_spent: [
      "This link no longer works",
      "A sign-in link works once, and only for a short time. Run this for a new one.",
    ],
    unreachable: [
      "AgentBean is not answering",
      "This page keeps trying. If AgentBean has stopped, start it again.",
    ],
  },
  {
    signed_out: [
      "登录 AgentBean",
      "在运行 AgentBean 的电脑上执行以下命令，即可打开一次性登录链接。",
    ],
    link_spent: ["此链接已失效", "登录链接只能使用一次，且很快过期。执行以下命令获取新链接。"],
    unreachable: ["AgentBean 没有响应", "本页会持续重试。如果 AgentBean 已停止，请重新启动。"],
  },
);

export function SignedOut({ absence }: { absence: Absence }): ReactNode {
  const [title, remedy] = useText()[absence];
  return (
    <main className="gate">
      <div className="gate-card">
        <img src="/icon.svg" alt="" width={44} height={44} />
        <h1>{title}</h1>
        <p>{remedy}</p>
        <CommandLine command={absence === "unreachable" ? "agentbean up" : "agentbean open"} />
      </div>
      <div className="gate-preferences">
        <PreferenceControls />
      </div>
    </main>
  );
}
