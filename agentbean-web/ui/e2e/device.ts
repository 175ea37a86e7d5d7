/** A device played by hand, with one agent. */
export class Device {
  #saved = 0;
  #asked = [];

  constructor(hub, token) {
    this.call = (operation, input) => hub.call(operation, input, token);
  }

  static async withAgent(hub, name) {
    const { id, token } = await hub.call("device:register", { teamId: hub.me.teamId, name });
    const launch = { kind: "runtime", id: "claude" };
    await hub.call("agent:create", { deviceId: id, name, launch, folder: "/nowhere" });
    return new Device(hub, token);
  }

  /** Says which runs it holds. Those that it leaves out are interrupted. */
  sync(runs = []) {
    return this.call("device:sync", { runs, approvals: [] });
  }

  async claim() {
    [{ dispatchId: this.run }] = (await this.sync()).start;
  }

  save(...steps) {
    return this.call("run:save", { progress: this.#progress(steps) });
  }

  ask(command) {
    const approvalId = `apr_${String(this.#asked.length + 1).padStart(32, "0")}`;
    this.#asked.push(approvalId);
    const toolCall = {
      id: command,
      title: command,
      command,
      toolKind: "execute",
      status: "pending",
      paths: [],
      diffs: [],
      clipped: false,
    };
    const options = [
      { optionId: "allow_once", kind: "allow_once", name: "Allow" },
      { optionId: "reject_once", kind: "reject_once", name: "Reject" },
    ];
    return this.call("approval:request", { approvalId, dispatchId: this.run, toolCall, options });
  }

  /** The options that were chosen, in the order of asking. */
  async answers() {
    const orders = await this.call("device:sync", { runs: [this.run], approvals: this.#asked });
    return orders.answers.map(({ optionId }) => optionId);
  }

  finish(...steps) {
    const outcome = { kind: "succeeded" };
    return this.call("run:finish", { progress: this.#progress(steps), outcome });
  }

  #progress(steps) {
    const from = this.#saved;
    this.#saved += steps.length;
    return { dispatchId: this.run, from, to: this.#saved, steps };
  }
}
