import { CircleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "./Button";
import { useKitText } from "./text";
import { dismiss, useToasts } from "./toasts";

export function ToastStack(): ReactNode {
  const text = useKitText();
  const { messages } = useToasts();
  return (
    <div className="toasts">
      {messages.map((message) => (
        <div key={message} className="toast" role="alert">
          <CircleAlert />
          <span>{message}</span>
          <IconButton icon={X} label={text.close} onClick={() => dismiss(message)} />
        </div>
      ))}
    </div>
  );
}
