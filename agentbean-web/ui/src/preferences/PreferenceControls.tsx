import type { ReactNode } from "react";
import { Segments } from "../kit/Segments";
import { defineText } from "./language";
import { type Language, LANGUAGES, THEMES, usePreferences } from "./preferences";

const useText = defineText(
  { language: "Language", theme: "Theme", system: "System", light: "Light", dark: "Dark" },
  { language: "语言", theme: "主题", system: "跟随系统", light: "浅色", dark: "深色" },
);

export function PreferenceControls(): ReactNode {
  const text = useText();
  const { language, theme } = usePreferences();
  return (
    <>
      <Segments
        legend={text.language}
        options={Object.entries(LANGUAGES) as [Language, string][]}
        value={language}
        onChange={(language) => usePreferences.setState({ language })}
      />
      <Segments
        legend={text.theme}
        options={THEMES.map((theme) => [theme, text[theme]])}
        value={theme}
        onChange={(theme) => usePreferences.setState({ theme })}
      />
    </>
  );
}
