import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

const TOKEN = "made-up-token-for-tests";
const target = process.env.CARGO_TARGET_DIR ?? "target";

function program(name) {
  const path = resolve(import.meta.dirname, "../../..", target, "debug", name);
  if (existsSync(path)) return path;
  throw new Error(`${path} is missing; run cargo build -p agentbean -p agentbean-testkit`);
}

/** Starts a program, and waits for the first line of its output that matches. */
async function launch(name, args, options, pattern) {
  const child = spawn(program(name), args, options);
  const closed = once(child, "close");
  let errors = "";
  child.stderr.on("data", (chunk) => (errors += chunk));
  const found = await new Promise((succeed, fail) => {
    createInterface(child.stdout).on("line", (line) => {
      const match = pattern.exec(line);
      if (match) succeed(match[0]);
    });
    closed.then(() => fail(new Error(`${name} ended: ${errors}`)), fail);
  });
  const stop = (signal) => (child.kill(signal), closed);
  return { found, stop };
}

/** `agentbean up`, or `agentbean gateway`, in a scratch home, with a PATH that holds only what the test puts there. */
export class Hub {
  root = mkdtempSync(join(tmpdir(), "agentbean-e2e-"));
  home = join(this.root, "home");
  project = join(this.root, "project");
  programs = join(this.root, "programs");
  env = {
    HOME: this.home,
    PATH: this.programs,
    AGENTBEAN_HOME: join(this.root, "state"),
    AGENTBEAN_ADMIN_TOKEN: TOKEN,
  };

  daemons = [];

  constructor(command = "up") {
    this.command = command;
    for (const folder of [this.home, this.project, this.programs]) mkdirSync(folder);
  }

  /** Puts real agents on PATH, pointed at the scripted model. It refuses outside scripts/isolated. */
  async installReal(agents) {
    const args = ["--home", this.home, "--agents", agents.join(",")];
    this.model = await launch("agentbean-scripted-model", args, {}, /^\{.*/);
    const { url, env } = JSON.parse(this.model.found);
    this.modelUrl = url;
    Object.assign(this.env, env);
  }

  /** Puts the scripted agent on PATH under a runtime's name. */
  installScripted(name) {
    symlinkSync(program("agentbean-scripted-agent"), join(this.programs, name));
  }

  /** Starts it, or starts it again on the same port. */
  async start() {
    const args = [this.command, "--port", this.url ? new URL(this.url).port : "0"];
    const options = { cwd: this.project, env: this.env };
    this.process = await launch("agentbean", args, options, /http\S+\/sign-in#\S+/);
    this.link = this.process.found;
    this.url = new URL(this.link).origin;
    this.me = await this.call("auth:whoami");
    [this.all] = (await this.call("channel:list", { teamId: this.me.teamId })).items;
  }

  stop(signal = "SIGTERM") {
    return this.process?.stop(signal);
  }

  async dispose() {
    for (const daemon of this.daemons) await daemon.stop();
    await this.stop();
    await this.model?.stop();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  /** The whole answer to a call, be it a refusal. */
  async ack(operation, input, headers) {
    const response = await fetch(`${this.url}/api/v1/${operation}`, {
      method: "POST",
      headers: { ...headers, "content-type": "application/json" },
      body: JSON.stringify(input),
    });
    return response.json();
  }

  async call(operation, input = {}, token = TOKEN) {
    const { data, error } = await this.ack(operation, input, { authorization: `Bearer ${token}` });
    if (error) throw new Error(`${operation}: ${error.message}`);
    return data;
  }

  /** The address of one of the team's pages. */
  page(path) {
    return `${this.url}/${this.me.teamSlug}${path}`;
  }

  write(path, text) {
    mkdirSync(dirname(join(this.project, path)), { recursive: true });
    writeFileSync(join(this.project, path), text);
  }

  async share(folder = this.project) {
    const [device] = (await this.call("device:list", { teamId: this.me.teamId })).items;
    return this.call("project:share", { deviceId: device.id, folder });
  }

  /** Another computer, with a home and a working folder of its own. */
  otherComputer() {
    const [home, folder] = ["other-home", "other-project"].map((name) => join(this.root, name));
    for (const path of [home, folder]) mkdirSync(path);
    const options = { cwd: folder, env: { HOME: home, PATH: this.programs } };
    return {
      folder,
      run(command, input = "") {
        const [name, ...args] = command.split(" ");
        const running = promisify(execFile)(program(name), args, options);
        running.child.stdin.end(input);
        return running;
      },
      startDaemon: async () => {
        const daemon = await launch("agentbean-daemon", [], options, /.+/);
        this.daemons.push(daemon);
        return daemon;
      },
    };
  }

  post(body, more = {}) {
    return this.call("message:send", { channelId: this.all.id, body, ...more });
  }

  createChannel(name) {
    return this.call("channel:create", { teamId: this.me.teamId, name });
  }

  addAgent(name, { folder = this.project, flags = [] } = {}) {
    const command = [program("agentbean-scripted-agent"), ...flags];
    const args = ["agent", "add", name, "--dir", folder, "--", ...command];
    return promisify(execFile)(program("agentbean"), args, { env: this.env });
  }
}
