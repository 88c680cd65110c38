# Put NEO4J_PASSWORD, REDIS_PASSWORD, EDGEPROOF_API_KEY and any other settings in .env, then:
#   docker compose up --scale model=2
x-edgeproof: &edgeproof
  build: .
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  environment:
    NEO4J_URI: bolt://neo4j:7687
    EDGEPROOF_USER_CYPHER: "true"
    NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set it in .env}
    REDIS_URL: redis://redis:6379/0
    # Apart from the URL, in which Compose could not escape it.
    EDGEPROOF_REDIS_PASSWORD: ${REDIS_PASSWORD:?set it in .env}
    EDGEPROOF_API_KEY: ${EDGEPROOF_API_KEY:?set it in .env}
  volumes:
    - models:/home/edgeproof/.cache
  depends_on:
    neo4j:
      condition: service_healthy
    redis:
      condition: service_started

services:
  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    # The image's own NEO4J_AUTH cannot hold a password with a / in it.
    command: ["sh", "-c", 'neo4j-admin dbms set-initial-password -- "$$FIRST_PASSWORD" && exec neo4j console']
    environment:
      FIRST_PASSWORD: ${NEO4J_PASSWORD:?set it in .env}
      NEO4J_dbms_usage__report_enabled: "false"
    ports:
      - 127.0.0.1:7687:7687
    volumes:
      - graph:/data
    healthcheck:
      test: ["CMD", "wget", "--quiet", "--spider", "http://localhost:7474"]
      interval: 5s
      retries: 60
  redis:
    image: redis:8
    restart: unless-stopped
    command: ["redis-server", "--save", "", "--requirepass", "${REDIS_PASSWORD:?set it in .env}"]
  api:
    <<: *edgeproof
    ports:
      - 127.0.0.1:8000:8000
  model:
    <<: *edgeproof
    command: ["worker", "model"]
  io:
    <<: *edgeproof
    command: ["worker", "io"]
  sweeper:
    <<: *edgeproof
    command: ["worker", "sweeper"]

volumes:
  graph:
  models:
