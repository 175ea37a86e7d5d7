import { TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { messageOf } from "../api/errors";
import { Button } from "../kit/Button";
import { EmptyState } from "../kit/EmptyState";
import { Page } from "./Page";
import { useAppText } from "./text";

interface Props {
  path: string;
  children: ReactNode;
}

/** Keeps the shell usable when a page throws, and tries again on the next path. */
export class ErrorBoundary extends Component<Props, { error?: string }> {
  override state: { error?: string } = {};

  static getDerivedStateFromError(error: unknown): { error: string } {
    return { error: messageOf(error) };
  }

  override componentDidUpdate(before: Props): void {
    if (this.state.error && before.path !== this.props.path) this.setState({ error: undefined });
  }

  override render(): ReactNode {
    return this.state.error ? <Crash error={this.state.error} /> : this.props.children;
  }
}

function Crash({ error }: { error: string }): ReactNode {
  const text = useAppText();
  return (
    <Page title={text.crashed}>
      <EmptyState icon={TriangleAlert} title={error}>
        <Button onClick={() => location.reload()}>{text.reload}</Button>
      </EmptyState>
    </Page>
  );
}
