import { type Language, usePreferences } from "./preferences";

/**
 * Declares a feature's text in each language, and returns the hook that gives it in the reader's.
 * A translation that lacks an entry does not compile.
 */
export function defineText<Text>(en: Text, zh: NoInfer<Text>): () => Text {
  return function useText() {
    return usePreferences(({ language }) => (language === "zh-CN" ? zh : en));
  };
}

export interface Formats {
  time(at: number): string;
  day(at: number): string;
  /** The day and the time, briefly. */
  moment(at: number): string;
  /** The same, to the second. */
  instant(at: number): string;
  full(at: number): string;
  count(value: number): string;
}

function formats(language: Language): Formats {
  // The browser's own variant of the language knows the reader's clock and date order.
  const locale = navigator.language.startsWith(language) ? navigator.language : language;
  const dates = (options: Intl.DateTimeFormatOptions): ((at: number) => string) => {
    let format: Intl.DateTimeFormat | undefined;
    return (at) => (format ??= new Intl.DateTimeFormat(locale, options)).format(at);
  };
  return {
    time: dates({ timeStyle: "short" }),
    day: dates({ dateStyle: "full" }),
    moment: dates({ month: "short", day: "numeric", hour: "numeric", minute: "2-digit" }),
    instant: dates({
      month: "short",
      day: "numeric",
      hour: "numeric",
      minute: "2-digit",
      second: "2-digit",
    }),
    full: dates({ dateStyle: "long", timeStyle: "medium" }),
    count: (value) => value.toLocaleString(locale, { notation: "compact" }),
  };
}

export const useFormats = defineText(formats("en"), formats("zh-CN"));
