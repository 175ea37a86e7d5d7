import { Compass } from "lucide-react";
import type { ReactNode } from "react";
import { Link, Redirect, Route, Switch } from "wouter";
import { ChannelPage } from "../channels/ChannelPage";
import { placePath } from "../channels/paths";
import { EmptyState } from "../kit/EmptyState";
import { useTeam } from "../state/store";
import { byId } from "../state/team";
import { Page } from "./Page";
import { useAppText } from "./text";

/** Every page under `/TEAM`. Import a new one with `lazy`, so that chat's load stays small. */
export function Pages(): ReactNode {
  const channels = useTeam((team) => team.channels);
  return (
    <Switch>
      <Route path="/">
        {channels[0] ? (
          <Redirect to={placePath({ channelId: channels[0].id })} replace />
        ) : (
          <NotFound />
        )}
      </Route>
      <Route path="/channels/:channelId/:threadId?">
        {({ channelId, threadId }) => {
          const channel = byId(channels, channelId);
          return channel ? <ChannelPage channel={channel} threadId={threadId} /> : <NotFound />;
        }}
      </Route>
      <Route component={NotFound} />
    </Switch>
  );
}

function NotFound(): ReactNode {
  const text = useAppText();
  return (
    <Page title={text.notFound}>
      <EmptyState icon={Compass} title={text.notFoundHint}>
        <Link className="button button-primary" href="/">
          {text.home}
        </Link>
      </EmptyState>
    </Page>
  );
}
