import "./app.css";
import type { ReactNode } from "react";
import { Redirect, Route, Switch } from "wouter";
import { useSession } from "../auth/session";
import { SignedOut } from "../auth/SignedOut";
import { Loading } from "../kit/Spinner";
import { ToastStack } from "../kit/ToastStack";
import { Shell } from "./Shell";

export function App(): ReactNode {
  const { me, absence } = useSession();
  if (!me && !absence) return <Loading />;
  return (
    <>
      {absence && <SignedOut absence={absence} />}
      {me && (
        <Switch>
          {/* Inside the shell, paths are relative to the team. */}
          <Route path={`/${me.teamSlug}`} nest>
            <Shell />
          </Route>
          {/* The commands print these addresses, without the team. */}
          <Route path={/^\/(gateway|inbox)(\/|$)/}>
            <Redirect to={`/${me.teamSlug}${location.pathname}`} replace />
          </Route>
          <Redirect to={`/${me.teamSlug}`} replace />
        </Switch>
      )}
      <ToastStack />
    </>
  );
}
