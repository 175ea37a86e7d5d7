import { type ReactNode, Suspense } from "react";
import { useLocation } from "wouter";
import { InboxAlerts } from "../approvals/InboxLink";
import { EmergencyBanner } from "../gateway/EmergencyBanner";
import { Loading, Spinner } from "../kit/Spinner";
import { useTeam } from "../state/store";
import { useConnection } from "../state/sync";
import { setDrawer, useDrawer } from "./drawer";
import { ErrorBoundary } from "./ErrorBoundary";
import { Pages } from "./Pages";
import { Sidebar } from "./Sidebar";
import { useAppText } from "./text";

export function Shell(): ReactNode {
  const text = useAppText();
  const [path] = useLocation();
  const loaded = useTeam((team) => team.loaded);
  const { lost } = useConnection();
  const { open } = useDrawer();
  return (
    <div className="shell" data-drawer={open}>
      <a className="skip-link" href="#content">
        {text.skip}
      </a>
      <Sidebar />
      {open && (
        <button
          className="scrim"
          aria-label={text.closeNavigation}
          onClick={() => setDrawer(false)}
        />
      )}
      <main id="content" className="content" tabIndex={-1} inert={open}>
        <div role="status">
          {lost && (
            <div className="banner">
              <Spinner />
              {text.reconnecting}
            </div>
          )}
          <EmergencyBanner />
        </div>
        {loaded && <InboxAlerts />}
        <ErrorBoundary path={path}>
          <Suspense fallback={<Loading />}>{loaded ? <Pages /> : <Loading />}</Suspense>
        </ErrorBoundary>
      </main>
    </div>
  );
}
