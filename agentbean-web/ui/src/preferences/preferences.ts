import { create } from "zustand";
import { persist } from "zustand/middleware";

export const LANGUAGES = { en: "English", "zh-CN": "简体中文" } as const;
export const THEMES = ["system", "light", "dark"] as const;

export type Language = keyof typeof LANGUAGES;
export type Theme = (typeof THEMES)[number];

interface Preferences {
  language: Language;
  theme: Theme;
}

/** This browser's choices. */
export const usePreferences = create<Preferences>()(
  persist(
    (): Preferences => ({
      language: navigator.language.startsWith("zh") ? "zh-CN" : "en",
      theme: "system",
    }),
    { name: "agentbean.preferences" },
  ),
);

/** Keeps the document's language and theme equal to the preferences. */
export function applyPreferences(): void {
  const apply = ({ language, theme }: Preferences): void => {
    document.documentElement.lang = language;
    document.documentElement.dataset.theme = theme;
  };
  apply(usePreferences.getState());
  usePreferences.subscribe(apply);
}
