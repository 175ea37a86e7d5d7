import { type ReactNode, useId } from "react";
import { defineText } from "./language";
import { type Language, LANGUAGES, THEMES, usePreferences } from "./preferences";

const useText = defineText(
  { language: "Language", theme: "Theme", system: "System", light: "Light", dark: "Dark" },
  { language: "语言", theme: "主题", system: "跟随系统", light: "浅色", dark: "深色" },
);

interface SegmentsProps<Value> {
  legend: string;
  options: [value: Value, label: string][];
  value: Value;
  onChange: (value: Value) => void;
}

function Segments<Value extends string>(props: SegmentsProps<Value>): ReactNode {
  const name = useId();
  return (
    <fieldset className="segments">
      <legend>{props.legend}</legend>
      <div>
        {props.options.map(([value, label]) => (
          <label key={value}>
            <input
              type="radio"
              name={name}
              checked={value === props.value}
              onChange={() => props.onChange(value)}
            />
            {label}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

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
