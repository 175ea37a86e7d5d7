-- A paired agent has a level in place of a device and a set-up.
ALTER TABLE agents ALTER COLUMN device_id DROP NOT NULL;
ALTER TABLE agents ALTER COLUMN setup DROP NOT NULL;
ALTER TABLE agents ADD COLUMN level TEXT;

ALTER TABLE credentials ADD COLUMN agent_id TEXT REFERENCES agents;

ALTER TABLE channels ADD COLUMN direct TEXT;

-- A request for access is an approval that has `access` in place of a run.
ALTER TABLE approvals ALTER COLUMN dispatch_id DROP NOT NULL;
ALTER TABLE approvals ADD COLUMN access TEXT;
CREATE INDEX requests_by_team ON approvals (team_id, id) WHERE access IS NOT NULL;
CREATE INDEX requests_by_agent ON approvals (agent_id, id) WHERE access IS NOT NULL;

CREATE TABLE device_invites (
    hash TEXT NOT NULL PRIMARY KEY,
    team_id TEXT NOT NULL REFERENCES teams,
    user_id TEXT NOT NULL REFERENCES users,
    expires_at BIGINT NOT NULL,
    used BIGINT NOT NULL
);

CREATE TABLE projects (
    id TEXT NOT NULL PRIMARY KEY,
    team_id TEXT NOT NULL REFERENCES teams,
    device_id TEXT NOT NULL REFERENCES devices,
    owner_id TEXT NOT NULL REFERENCES users,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,
    folder TEXT NOT NULL,
    removed BIGINT NOT NULL
);
CREATE UNIQUE INDEX projects_by_name ON projects (team_id, name_key) WHERE removed = 0;
CREATE INDEX projects_by_team ON projects (team_id, id) WHERE removed = 0;

-- The secret's scrypt hash is the `hash` of the credential, which a revoked pairing lacks.
CREATE TABLE pairings (
    client_id TEXT NOT NULL PRIMARY KEY,
    team_id TEXT NOT NULL REFERENCES teams,
    agent_id TEXT NOT NULL UNIQUE REFERENCES agents,
    credential_id TEXT,
    salt TEXT NOT NULL,
    issued_at BIGINT NOT NULL,
    seen_at BIGINT,
    online BIGINT NOT NULL,
    level_set_by TEXT NOT NULL REFERENCES users,
    acknowledged BIGINT NOT NULL
);
CREATE INDEX pairings_by_team ON pairings (team_id, client_id);
CREATE INDEX pairings_online ON pairings (seen_at) WHERE online = 1;

CREATE TABLE grants (
    id TEXT NOT NULL PRIMARY KEY,
    request_id TEXT NOT NULL REFERENCES approvals,
    agent_id TEXT NOT NULL REFERENCES agents,
    agent_name TEXT NOT NULL,
    target TEXT NOT NULL,
    once BIGINT NOT NULL,
    status TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    team_id TEXT NOT NULL REFERENCES teams,
    owner_id TEXT NOT NULL REFERENCES users
);
CREATE INDEX grants_by_team ON grants (team_id, id);
CREATE INDEX grants_of_team ON grants (team_id, expires_at) WHERE status = 'active';
CREATE INDEX grants_of_agent ON grants (agent_id, expires_at) WHERE status = 'active';

-- A message's passage to or from a paired agent, or the news that its request was decided. News that
-- is no longer news has neither a message nor a request, and stays since a cursor may name it.
CREATE TABLE deliveries (
    team_id TEXT NOT NULL REFERENCES teams,
    seq BIGINT NOT NULL,
    message_id TEXT REFERENCES messages,
    request_id TEXT REFERENCES approvals,
    sender_id TEXT NOT NULL,
    recipient_id TEXT NOT NULL,
    recipient_name TEXT NOT NULL,
    recipient_kind TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (team_id, seq)
) WITHOUT ROWID;
CREATE INDEX deliveries_by_recipient ON deliveries (recipient_id, seq);
CREATE INDEX deliveries_by_sender ON deliveries (sender_id, created_at);
CREATE INDEX deliveries_by_request ON deliveries (request_id) WHERE request_id IS NOT NULL;

CREATE TABLE exchanges (
    channel_id TEXT NOT NULL PRIMARY KEY REFERENCES channels,
    team_id TEXT NOT NULL REFERENCES teams,
    turns BIGINT NOT NULL,
    speaker TEXT REFERENCES agents,
    changed_at BIGINT NOT NULL,
    changed_seq BIGINT NOT NULL,
    stopped BIGINT NOT NULL
);
CREATE INDEX exchanges_stopped ON exchanges (team_id, channel_id) WHERE stopped = 1;

CREATE TABLE disconnections (
    team_id TEXT NOT NULL PRIMARY KEY REFERENCES teams,
    since BIGINT NOT NULL
);

-- Every read writes here, so the key is the only index.
CREATE TABLE audit (
    team_id TEXT NOT NULL REFERENCES teams,
    seq BIGINT NOT NULL,
    id TEXT NOT NULL,
    at BIGINT NOT NULL,
    actor_id TEXT,
    actor_name TEXT NOT NULL,
    action TEXT NOT NULL,
    project TEXT,
    owner_id TEXT,
    target TEXT NOT NULL,
    allowed BIGINT NOT NULL,
    reason TEXT,
    detail TEXT NOT NULL,
    PRIMARY KEY (team_id, seq)
) WITHOUT ROWID;
