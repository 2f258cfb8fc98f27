# docs/docker.md says how to use this.

x-spamweb: &spamweb
  image: spamweb:local
  pull_policy: never # the web service builds it
  env_file: .env
  environment:
    DATABASE_URL: postgresql://spamweb:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/spamweb
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
  volumes:
    - data:/data # the keys, which the first start generates, and the encoder
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy
  init: true
  read_only: true
  tmpfs: /tmp
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 20s

x-check: &check
  interval: 30s
  timeout: 20s
  retries: 3
  start_period: 60s

services:
  web:
    <<: *spamweb
    build:
      context: ..
      dockerfile: docker/Dockerfile
    command: [spamweb, web, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health/')"]

  spamd:
    <<: *spamweb
    command: [spamweb, spamd, --host, 0.0.0.0, --port, "7830"]
    ports: ["127.0.0.1:783:7830"] # the protocol has no passwords, so never publish it more widely
    healthcheck:
      <<: *check
      test:
        - CMD
        - python
        - -c
        - import socket; s = socket.create_connection(('127.0.0.1', 7830)); s.send(b'PING SPAMC/1.5\r\n'); assert b'PONG' in s.recv(99)

  watcher:
    <<: *spamweb
    command: [spamweb, watch]
    healthcheck:
      <<: *check
      test: [CMD, spamweb, health, watcher]

  mail:
    <<: *spamweb
    command: [spamweb, worker, --except, train, tune]
    healthcheck:
      <<: *check
      test: [CMD, spamweb, health, sync]

  train:
    <<: *spamweb
    command: [spamweb, worker, train]
    healthcheck:
      <<: *check
      test: [CMD, spamweb, health, train]

  tune:
    <<: *spamweb
    command: [spamweb, worker, tune]
    healthcheck:
      <<: *check
      test: [CMD, spamweb, health, tune]

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: spamweb
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, spamweb]
      interval: 5s
      retries: 20

  redis: # without a volume: pending work is in the database
    image: redis:7
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    restart: unless-stopped
    healthcheck:
      test: [CMD-SHELL, redis-cli -p 6379 ping | grep PONG]
      interval: 5s
      retries: 20

volumes:
  data:
  postgres:
