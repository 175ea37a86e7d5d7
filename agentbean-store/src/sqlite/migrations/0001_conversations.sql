-- Times are milliseconds since the Unix epoch, and flags are 0 or 1. A `name_key` is a name with
-- letter case and Unicode form folded away.

CREATE TABLE events (
    log TEXT NOT NULL,
    seq BIGINT NOT NULL,
    audience TEXT,
    json TEXT NOT NULL,
    PRIMARY KEY (log, seq)
);

CREATE TABLE users (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL UNIQUE,
    sysadmin BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE teams (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    slug TEXT NOT NULL UNIQUE,
    created_at BIGINT NOT NULL
);

CREATE TABLE members (
    team_id TEXT NOT NULL REFERENCES teams,
    user_id TEXT NOT NULL REFERENCES users,
    role TEXT NOT NULL,
    joined_at BIGINT NOT NULL,
    PRIMARY KEY (team_id, user_id)
);
CREATE INDEX members_by_user ON members (user_id, joined_at);

CREATE TABLE devices (
    id TEXT NOT NULL PRIMARY KEY,
    team_id TEXT NOT NULL REFERENCES teams,
    owner_id TEXT NOT NULL REFERENCES users,
    name TEXT NOT NULL,
    online BIGINT NOT NULL,
    facts TEXT,
    heard_at BIGINT NOT NULL
);
CREATE INDEX devices_by_owner ON devices (team_id, owner_id, id);
CREATE INDEX devices_online ON devices (heard_at) WHERE online = 1;

CREATE TABLE credentials (
    id TEXT NOT NULL PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    user_id TEXT NOT NULL REFERENCES users,
    device_id TEXT REFERENCES devices,
    expires_at BIGINT
);
CREATE INDEX credentials_by_kind ON credentials (kind);
CREATE INDEX credentials_by_expiry ON credentials (expires_at);

CREATE TABLE receipts (
    actor TEXT NOT NULL,
    key TEXT NOT NULL,
    request_hash TEXT NOT NULL,
    ack TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (actor, key)
);
CREATE INDEX receipts_by_expiry ON receipts (expires_at);

CREATE TABLE agents (
    id TEXT NOT NULL PRIMARY KEY,
    team_id TEXT NOT NULL REFERENCES teams,
    owner_id TEXT NOT NULL REFERENCES users,
    device_id TEXT NOT NULL REFERENCES devices,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,
    setup TEXT NOT NULL,
    status TEXT NOT NULL,
    problem TEXT,
    real_folder TEXT,
    offered BIGINT NOT NULL,
    removed BIGINT NOT NULL
);
CREATE UNIQUE INDEX agents_by_name ON agents (team_id, name_key) WHERE removed = 0;
CREATE INDEX agents_by_team ON agents (team_id, id) WHERE removed = 0;
CREATE INDEX agents_by_device ON agents (device_id, id) WHERE removed = 0;

CREATE TABLE channels (
    id TEXT NOT NULL PRIMARY KEY,
    team_id TEXT NOT NULL REFERENCES teams,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,
    private BIGINT NOT NULL,
    created_by TEXT NOT NULL REFERENCES users,
    created_at BIGINT NOT NULL,
    UNIQUE (team_id, name_key)
);
CREATE INDEX channels_by_team ON channels (team_id, id);

CREATE TABLE channel_people (
    user_id TEXT NOT NULL REFERENCES users,
    channel_id TEXT NOT NULL REFERENCES channels,
    PRIMARY KEY (user_id, channel_id)
);

CREATE TABLE channel_agents (
    channel_id TEXT NOT NULL REFERENCES channels,
    agent_id TEXT NOT NULL REFERENCES agents,
    PRIMARY KEY (channel_id, agent_id)
);

CREATE TABLE messages (
    id TEXT NOT NULL PRIMARY KEY,
    channel_id TEXT NOT NULL REFERENCES channels,
    seq BIGINT NOT NULL,
    thread_id TEXT REFERENCES messages,
    sender_kind TEXT NOT NULL,
    user_id TEXT REFERENCES users,
    agent_id TEXT REFERENCES agents,
    sender_name TEXT NOT NULL,
    mentions TEXT NOT NULL,
    client_message_id TEXT,
    reply_count BIGINT NOT NULL,
    run TEXT,
    notice TEXT,
    created_at BIGINT NOT NULL,
    body TEXT NOT NULL
);
-- Each index that a message enters is a page that its commit writes, so a root enters few and small
-- ones. The team's lock keeps `seq`, and a sender's client ids, unique.
CREATE INDEX messages_at_root ON messages (channel_id, seq) WHERE thread_id IS NULL;
CREATE INDEX messages_replying ON messages (channel_id, seq) WHERE thread_id IS NOT NULL;
CREATE INDEX messages_in_thread ON messages (thread_id, seq) WHERE thread_id IS NOT NULL;
CREATE INDEX messages_answering ON messages (thread_id, seq) WHERE thread_id IS NOT NULL AND run IS NOT NULL;
CREATE INDEX messages_by_client_id ON messages (client_message_id) WHERE client_message_id IS NOT NULL;

CREATE TABLE chains (
    id TEXT NOT NULL PRIMARY KEY,
    channel_id TEXT NOT NULL REFERENCES channels,
    requester_id TEXT NOT NULL REFERENCES users,
    runs BIGINT NOT NULL,
    hop_limit BIGINT NOT NULL,
    run_limit BIGINT NOT NULL,
    notice_id TEXT REFERENCES messages
);

CREATE TABLE held_requests (
    chain_id TEXT NOT NULL REFERENCES chains,
    message_id TEXT NOT NULL REFERENCES messages,
    agent_id TEXT NOT NULL REFERENCES agents,
    hop BIGINT NOT NULL,
    PRIMARY KEY (chain_id, message_id, agent_id)
);

CREATE TABLE dispatches (
    id TEXT NOT NULL PRIMARY KEY,
    agent_id TEXT NOT NULL REFERENCES agents,
    channel_id TEXT NOT NULL REFERENCES channels,
    thread_id TEXT REFERENCES messages,
    message_id TEXT NOT NULL REFERENCES messages,
    requester_id TEXT NOT NULL REFERENCES users,
    status TEXT NOT NULL,
    waiting TEXT,
    joined_to TEXT REFERENCES dispatches,
    answer_id TEXT REFERENCES messages,
    failure TEXT,
    created_at BIGINT NOT NULL,
    started_at BIGINT,
    team_id TEXT NOT NULL REFERENCES teams,
    device_id TEXT NOT NULL REFERENCES devices,
    seq BIGINT NOT NULL,
    sender_agent_id TEXT REFERENCES agents,
    chain_id TEXT NOT NULL REFERENCES chains,
    hop BIGINT NOT NULL,
    session_id TEXT,
    retried BIGINT NOT NULL
);
CREATE INDEX dispatches_open ON dispatches (team_id, seq) WHERE status IN ('queued', 'running', 'waiting_approval');
CREATE INDEX dispatches_queued ON dispatches (agent_id, seq) WHERE status = 'queued';
CREATE INDEX dispatches_by_age ON dispatches (created_at) WHERE status = 'queued';
CREATE INDEX dispatches_active ON dispatches (device_id) WHERE status IN ('running', 'waiting_approval');
CREATE INDEX dispatches_by_message ON dispatches (message_id);
CREATE INDEX dispatches_joined ON dispatches (joined_to, seq) WHERE joined_to IS NOT NULL;
CREATE INDEX dispatches_by_sender ON dispatches (COALESCE(sender_agent_id, requester_id), started_at)
    WHERE joined_to IS NULL AND started_at IS NOT NULL;

CREATE TABLE stretches (
    dispatch_id TEXT NOT NULL REFERENCES dispatches,
    starts_at BIGINT NOT NULL,
    ends_at BIGINT NOT NULL,
    steps TEXT NOT NULL,
    PRIMARY KEY (dispatch_id, ends_at)
);

-- `conversation` is the id of a thread's root, or else of the channel.
CREATE TABLE sessions (
    agent_id TEXT NOT NULL REFERENCES agents,
    conversation TEXT NOT NULL,
    session_id TEXT,
    seen_seq BIGINT NOT NULL,
    reset_seq BIGINT NOT NULL,
    PRIMARY KEY (agent_id, conversation)
);

CREATE TABLE approvals (
    id TEXT NOT NULL PRIMARY KEY,
    dispatch_id TEXT NOT NULL REFERENCES dispatches,
    agent_id TEXT NOT NULL REFERENCES agents,
    channel_id TEXT NOT NULL REFERENCES channels,
    options TEXT NOT NULL,
    approver_ids TEXT NOT NULL,
    status TEXT NOT NULL,
    chosen_option_id TEXT,
    expires_at BIGINT NOT NULL,
    team_id TEXT NOT NULL REFERENCES teams,
    tool_call TEXT NOT NULL
);
CREATE INDEX approvals_open ON approvals (team_id, id) WHERE status = 'open';
CREATE INDEX approvals_by_dispatch ON approvals (dispatch_id) WHERE status = 'open';
CREATE INDEX approvals_by_expiry ON approvals (expires_at) WHERE status = 'open';
