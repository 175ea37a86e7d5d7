import { apiPath } from "./address";
import { isRefusal, unwrap } from "./errors";
import { post } from "./http";
import { randomKey } from "./keys";
import type {
  AckOfAnyValue,
  CallFrame,
  Event,
  Identity,
  Input,
  OperationName,
  Output,
  Progress,
  ServerFrame,
  Subscription,
} from "./types";

export interface SocketListener {
  /** Events flow. With `fresh`, earlier ones were missed and all state must be fetched. */
  connected(fresh: boolean): void;
  disconnected(): void;
  /** The session ended, or now belongs to someone else. */
  signedOut(): void;
  event(event: Event): void;
  progress(progress: Progress): void;
}

interface Pending {
  frame: CallFrame;
  settle(ack: AckOfAnyValue): void;
}

const PULSE_MS = 10_000;
const UNAVAILABLE_RETRY_MS = 1_000;
const MAX_BACKOFF_MS = 4_000;

/**
 * The connection to the hub. It resumes events from its cursor, and repeats each unanswered call
 * with the same idempotency key, so a call settles only with the hub's own answer.
 */
export class Socket {
  readonly #pending = new Map<number, Pending>();
  #link?: { socket: WebSocket; subscribed: boolean; end: AbortController };
  #cursor?: number;
  #nextId = 1;
  #failures = 0;

  call<Name extends OperationName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
    // A send is already made safe by its client message id.
    const idempotencyKey = name === "message:send" ? undefined : randomKey();
    const frame = { id: this.#nextId++, operation: name, input, idempotencyKey };
    return new Promise<AckOfAnyValue>((settle) => {
      this.#pending.set(frame.id, { frame, settle });
      this.#send(frame);
    }).then((ack) => unwrap(ack) as Output<Name>);
  }

  open(me: Identity, listener: SocketListener): void {
    const scheme = location.protocol === "https:" ? "wss" : "ws";
    const socket = new WebSocket(`${scheme}://${location.host}${apiPath("socket")}`);
    const link = { socket, subscribed: false, end: new AbortController() };
    const { signal } = link.end;
    this.#link = link;

    const subscribeId = this.#nextId++;
    let silentPulses = 0;
    const drop = (): void => {
      link.end.abort();
      clearInterval(pulse);
      socket.close();
      this.#link = undefined;
      listener.disconnected();
      this.#reconnect(me, listener);
    };
    // A connection can die without closing, as when a laptop sleeps.
    const pulse = setInterval(() => {
      silentPulses += 1;
      if (silentPulses > 1) drop();
      else this.#send({ id: this.#nextId++, operation: "auth:whoami", input: {} });
    }, PULSE_MS);

    const subscribe = (): void => {
      const input: Input<"event:subscribe"> = { teamId: me.teamId, cursor: this.#cursor };
      socket.send(JSON.stringify({ id: subscribeId, operation: "event:subscribe", input }));
    };
    const subscribed = ({ cursor, reset }: Subscription): void => {
      const fresh = reset || this.#cursor === undefined;
      if (fresh) this.#cursor = cursor;
      this.#failures = 0;
      link.subscribed = true;
      for (const { frame } of this.#pending.values()) this.#send(frame);
      listener.connected(fresh);
    };
    const answered = (id: number, ack: AckOfAnyValue): void => {
      if (ack.error?.code === "unauthenticated") drop();
      else if (id !== subscribeId) this.#answer(id, ack);
      else if (ack.ok) subscribed(ack.data as Subscription);
      else drop();
    };
    const receive = ({ data }: MessageEvent<string>): void => {
      silentPulses = 0;
      const frame = JSON.parse(data) as ServerFrame;
      if ("event" in frame) {
        this.#cursor = frame.event.seq;
        listener.event(frame.event.event);
      } else if ("progress" in frame) {
        listener.progress(frame.progress);
      } else if ("answer" in frame) {
        answered(frame.answer.id ?? 0, frame.answer.ack);
      }
    };
    socket.addEventListener("open", subscribe, { signal });
    socket.addEventListener("message", receive, { signal });
    socket.addEventListener("close", drop, { signal });
  }

  #send(frame: CallFrame): void {
    if (this.#link?.subscribed) this.#link.socket.send(JSON.stringify(frame));
  }

  #answer(id: number, ack: AckOfAnyValue): void {
    const pending = this.#pending.get(id);
    if (!pending) return;
    // With a reason, it is not the hub that is away but a device, which may be for long.
    if (ack.error?.code === "unavailable" && !ack.error.reason) {
      setTimeout(() => this.#send(pending.frame), UNAVAILABLE_RETRY_MS);
    } else {
      this.#pending.delete(id);
      pending.settle(ack);
    }
  }

  /** A browser hides why a WebSocket was refused, so HTTP is asked whether the session lives. */
  #reconnect(me: Identity, listener: SocketListener): void {
    const backoff = Math.min(100 * 2 ** this.#failures++, MAX_BACKOFF_MS);
    const attempt = (): void => {
      post("auth:whoami", {}).then(
        ({ userId }) => (userId === me.userId ? this.open(me, listener) : listener.signedOut()),
        (error: unknown) =>
          isRefusal(error, "unauthenticated")
            ? listener.signedOut()
            : this.#reconnect(me, listener),
      );
    };
    setTimeout(attempt, backoff * (0.5 + Math.random() / 2));
  }
}
