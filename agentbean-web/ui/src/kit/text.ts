import { defineText } from "../preferences/language";

export const useKitText = defineText(
  {
    close: "Close",
    cancel: "Cancel",
    done: "Done",
    showAll: "Show all",
    showLess: "Show less",
    copy: "Copy",
    copied: "Copied",
    retry: "Retry",
    loading: "Loading…",
    copyRefused: "The browser did not allow copying. Select the text and copy it yourself.",
  },
  {
    close: "关闭",
    cancel: "取消",
    done: "完成",
    showAll: "显示全部",
    showLess: "收起",
    copy: "复制",
    copied: "已复制",
    retry: "重试",
    loading: "加载中…",
    copyRefused: "浏览器不允许复制。请选中文字后手动复制。",
  },
);
