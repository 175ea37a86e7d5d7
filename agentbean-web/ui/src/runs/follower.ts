import type { Progress, SavedTrace } from "../api/types";
import { emptyTrace, fold, type Trace } from "./steps";

/** Runs are saved twice a second, so a gap closes within about this long. */
const RETRY_MS = 300;
/** By then, all that was relayed before this page was listening has been saved. */
const SETTLE_MS = 1_200;

/** Assembles one run's steps from live frames, which can be missed, and its saved trace. */
export class Follower {
  trace: Trace = emptyTrace;
  readonly #fetchSaved: (from: number) => Promise<SavedTrace>;
  readonly #listeners = new Set<() => void>();
  #next = 0;
  /** Frames that do not start at `#next`, in order of arrival. */
  #held: Progress[] = [];
  #fetching = Promise.resolve();
  #timer?: ReturnType<typeof setTimeout>;

  constructor(fetchSaved: (from: number) => Promise<SavedTrace>) {
    this.#fetchSaved = fetchSaved;
  }

  get watched(): boolean {
    return this.#listeners.size > 0;
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  receive(frame: Progress): void {
    const hadGap = this.#held.length > 0;
    this.#held.push(frame);
    this.#applyHeld();
    // Whoever watches later fetches the trace then.
    if (!this.watched) this.#held = [];
    else if (!hadGap && this.#held.length > 0) this.#fetchIn(0);
  }

  /** Fetches what is saved now, and again for what was relayed but not yet saved. */
  followLive(): void {
    this.#fetchIn(0);
    setTimeout(() => this.#fetchIn(0), SETTLE_MS);
  }

  /** Fetches the rest of a run that has ended. A gap that is left then will never close. */
  async complete(): Promise<void> {
    await this.#catchUp();
    this.#held = [];
  }

  #catchUp(): Promise<void> {
    const fetching = this.#fetching.then(() => this.#fetchRest());
    this.#fetching = fetching.catch(() => undefined);
    return fetching;
  }

  #fetchIn(delay: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (!this.watched) return;
      this.#catchUp().then(
        () => {
          if (this.#held.length > 0) this.#fetchIn(RETRY_MS);
        },
        // The next frame finds the gap again.
        () => (this.#held = []),
      );
    }, delay);
  }

  async #fetchRest(): Promise<void> {
    for (let more = true; more;) {
      const saved = await this.#fetchSaved(this.#next);
      more = saved.more;
      if (saved.to <= this.#next) continue;
      if (saved.from === this.#next) this.#advance(fold(this.trace, saved.steps), saved.to);
      else await this.#rebuild();
    }
  }

  /** A saved stretch cannot be split, so one that overlaps what is shown means starting over. */
  async #rebuild(): Promise<void> {
    let trace = emptyTrace;
    let next = 0;
    for (let more = true; more;) {
      const saved = await this.#fetchSaved(next);
      trace = fold(trace, saved.steps);
      ({ to: next, more } = saved);
    }
    if (next > this.#next) this.#advance(trace, next);
  }

  #advance(trace: Trace, next: number): void {
    this.trace = trace;
    this.#next = next;
    this.#applyHeld();
  }

  #applyHeld(): void {
    for (const frame of this.#held) {
      if (frame.from !== this.#next) continue;
      this.trace = fold(this.trace, frame.steps);
      this.#next = frame.to;
    }
    this.#held = this.#held.filter((frame) => frame.to > this.#next);
    for (const listener of this.#listeners) listener();
  }
}
