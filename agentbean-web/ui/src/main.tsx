import "@fontsource-variable/inter/wght.css";
import "./kit/base.css";
import "./kit/kit.css";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { startSession } from "./auth/session";
import { guardOutbox } from "./messages/outbox";
import { applyPreferences } from "./preferences/preferences";

applyPreferences();
startSession();
addEventListener("beforeunload", guardOutbox);

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
