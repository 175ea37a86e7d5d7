/** A paired agent played by hand, over HTTP with its two headers. */
export class Peer {
  constructor(hub, { clientId, clientSecret }) {
    const headers = {
      "x-agentbridge-client-id": clientId,
      authorization: `Bearer ${clientSecret}`,
    };
    this.ack = (operation, input = {}) => hub.ack(operation, input, headers);
  }

  static async pair(hub, name, level) {
    const pairing = await hub.call("pairing:create", { teamId: hub.me.teamId, name });
    if (level) await hub.call("access:set-level", { agentId: pairing.agentId, level });
    return new Peer(hub, pairing);
  }

  async call(operation, input) {
    const { data, error } = await this.ack(operation, input);
    if (error) throw new Error(`${operation}: ${error.message}`);
    return data;
  }

  request(scope, path, reason = "To review it") {
    return this.call("access:request", { scope, path, reason });
  }

  send(to, content) {
    return this.call("peer:send", { to, content });
  }

  /** A file's text, or the code of the refusal. */
  async read(path, project) {
    const { data, error } = await this.ack("project:read-file", { path, project });
    return data?.content ?? error.code;
  }
}
