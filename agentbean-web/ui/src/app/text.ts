import { defineText } from "../preferences/language";

export const useAppText = defineText(
  {
    navigation: "Navigation",
    openNavigation: "Open navigation",
    closeNavigation: "Close navigation",
    skip: "Skip to content",
    account: "Account and preferences",
    signOut: "Sign out",
    reconnecting: "Reconnecting… What you send goes out when the connection is back.",
    notFound: "Page not found",
    notFoundHint: "It does not exist, or you cannot see it.",
    home: "Back to chat",
    crashed: "This page hit an error",
    reload: "Reload",
  },
  {
    navigation: "导航",
    openNavigation: "打开导航",
    closeNavigation: "关闭导航",
    skip: "跳到主要内容",
    account: "账户与偏好",
    signOut: "退出登录",
    reconnecting: "正在重新连接…你发送的消息会在连接恢复后发出。",
    notFound: "找不到页面",
    notFoundHint: "该页面不存在，或你无权查看。",
    home: "返回聊天",
    crashed: "页面出错了",
    reload: "重新加载",
  },
);
