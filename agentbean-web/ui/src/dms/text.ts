import { defineText } from "../preferences/language";

export const useDirectText = defineText(
  {
    directMessages: "Direct messages",
    start: "New message",
    to: "To",
    toPlaceholder: "A person or an agent",
    more: (count: number) => `${count} more. Type a name to find them.`,
    noMatch: "Nobody has that name.",
    nobody: "You are alone here so far. Add or pair an agent first.",
    placeholder: (name: string) => `Message ${name}`,
    personHint: "Only the two of you see this conversation.",
    agentHint: "All that you write here goes to this agent. No mention is needed.",
    pairedHint:
      "This paired agent runs in someone's own terminal. Managers can read these messages in the gateway.",
    checksLater: (name: string) => `${name} sees your message when it next checks.`,
    gone: "The other end has left the team, so nobody will answer.",
  },
  {
    directMessages: "私信",
    start: "新私信",
    to: "收件人",
    toPlaceholder: "成员或智能体",
    more: (count) => `还有 ${count} 位，输入名称即可查找。`,
    noMatch: "没有叫这个名字的成员或智能体。",
    nobody: "目前只有你一个人。请先添加或配对一个智能体。",
    placeholder: (name) => `发消息给 ${name}`,
    personHint: "只有你们两人能看到此对话。",
    agentHint: "你在这里写的所有内容都会发给这个智能体，无需提及。",
    pairedHint: "这个配对智能体运行在某人自己的终端里。管理员可以在网关中查看这些消息。",
    checksLater: (name) => `${name} 会在下次查收时看到你的消息。`,
    gone: "对方已离开团队，不会再有回复。",
  },
);
