# A hub, its runners and Temporal on PostgreSQL. docs/scaling.md has the steps.
name: baton

x-database: &database
  POSTGRES_USER: temporal
  POSTGRES_PASSWORD: &password ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD=... in .env}

x-baton: &baton
  build: {context: ., dockerfile: .docker/Dockerfile}
  image: baton:local
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  networks: [work]

services:
  postgres:
    image: postgres:16.4-bookworm
    restart: unless-stopped
    environment: *database
    volumes: [postgres:/var/lib/postgresql/data]
    networks: [database]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]
      interval: 3s
      retries: 40

  # Creates or upgrades Temporal's two databases, and exits.
  schema:
    image: temporalio/admin-tools:1.31.0
    depends_on:
      postgres: {condition: service_healthy}
    environment:
      SQL_PLUGIN: postgres12
      SQL_HOST: postgres
      SQL_PORT: "5432"
      SQL_USER: temporal
      SQL_PASSWORD: *password
    networks: [database]
    entrypoint: [sh, -euc]
    command:
      - |
        prepare() {
          temporal-sql-tool --db "$$1" create
          temporal-sql-tool --db "$$1" setup-schema -v 0.0
          temporal-sql-tool --db "$$1" update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        prepare temporal temporal
        prepare temporal_visibility visibility

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    depends_on:
      schema: {condition: service_completed_successfully}
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
    configs:
      - {source: temporal, target: /etc/temporal/dynamic.yaml}
    networks: [database, work]
    healthcheck:
      test: [CMD, nc, -z, localhost, "7233"]
      interval: 3s
      retries: 60

  # Creates the namespace, and exits.
  namespace:
    image: temporalio/admin-tools:1.31.0
    restart: on-failure:10
    depends_on:
      temporal: {condition: service_healthy}
    environment: {TEMPORAL_ADDRESS: "temporal:7233", TEMPORAL_NAMESPACE: default}
    networks: [work]
    entrypoint: [sh, -euc]
    command: [temporal operator namespace describe || temporal operator namespace create --retention 720h]

  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    depends_on:
      temporal: {condition: service_healthy}
    environment: {TEMPORAL_ADDRESS: "temporal:7233", TEMPORAL_DISABLE_WRITE_ACTIONS: "true"}
    networks: [work]
    ports: ["127.0.0.1:8233:8080"]
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:8080/"]
      interval: 10s

  hub:
    <<: *baton
    depends_on:
      namespace: {condition: service_completed_successfully}
    command: [serve, --temporal, "temporal:7233", --temporal-ui, "http://localhost:8233", --runners, "0", --listen-tls, ":7443", --share-as, localhost]
    environment:
      BATON_MODEL: ${BATON_MODEL:-}
    volumes:
      - hub:/state
      - ${BATON_REPOS:-./repos}:/repos
    ports: ["127.0.0.1:7443:7443"]
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:7420/healthz"]
      interval: 5s
      retries: 30

  runner:
    <<: *baton
    profiles: [runners]
    depends_on:
      hub: {condition: service_healthy}
    command: [runner, --hub, "https://hub:7443", --temporal, "temporal:7233", --slots, "${BATON_SLOTS:-4}"]
    environment:
      BATON_TOKEN: ${BATON_TOKEN:-}
      BATON_SANDBOX: bubblewrap # or the runner refuses to start
      ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}
    volumes: [/state] # one for each replica
    # bubblewrap makes user namespaces and mounts /proc, which Docker's default profiles forbid.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined, no-new-privileges]
    stop_grace_period: 11m
    healthcheck:
      test: [CMD, curl, -fsSk, "https://hub:7443/healthz"]
      interval: 15s

configs:
  temporal:
    content: |
      history.transferProcessorMaxPollRPS: [{value: 1000}]
      history.timerProcessorMaxPollRPS: [{value: 1000}]
      history.timerProcessorMaxTimeShift: [{value: 10ms}]
      frontend.enableServerVersionCheck: [{value: false}]

networks:
  database: {internal: true}
  work: {}

volumes:
  postgres: {}
  hub: {}
