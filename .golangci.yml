version: "2"

run:
  build-tags: [agents]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - misspell
    - modernize
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  exclusions:
    presets:
      - std-error-handling
  settings:
    # Imports point inward. docs/architecture.md draws the same rules.
    depguard:
      rules:
        modes:
          files: ["**/modes/**"]
          list-mode: lax
          allow: [baton/modes]
          deny:
            - {pkg: baton/, desc: modes imports nothing else of ours}
        board:
          files: ["**/board/**"]
          list-mode: lax
          allow: [baton/board, baton/modes]
          deny:
            - {pkg: baton/, desc: board imports only modes}
        board-is-pure:
          files: ["**/board/*.go", "!$test"]
          deny:
            - {pkg: os, desc: the rules do no I/O}
            - {pkg: net, desc: the rules do no I/O}
            - {pkg: baton/board/, desc: the rules do no I/O}
        workflows:
          files: ["**/workflows/**", "!$test"]
          list-mode: lax
          allow: [baton/board$, baton/modes$, baton/workflows, baton/activities/contract]
          deny:
            - {pkg: baton/, desc: "workflows only sequence: they import board, modes and activities/contract"}
        activities:
          files: ["**/activities/**"]
          deny:
            - {pkg: baton/ui, desc: imports point inward}
            - {pkg: baton/workflows, desc: imports point inward}
        ui:
          files: ["**/ui/**", "!$test"]
          list-mode: lax
          allow: [baton/ui, baton/board$, baton/board/plan, baton/modes]
          deny:
            - {pkg: baton/, desc: ui declares the interfaces it needs}
        temporal:
          files: ["**/activities/*/**", "**/board/**", "**/modes/**", "**/ui/**"]
          deny:
            - {pkg: go.temporal.io, desc: only workflows and the adapters in activities know Temporal}
        temporal-server:
          files: ["$all", "!**/workflows/engine/**"]
          deny:
            - {pkg: go.temporal.io/server, desc: only the engine embeds the server}
        gorm:
          files: ["$all", "!**/board/store/**"]
          deny:
            - {pkg: gorm.io, desc: GORM appears only in the store}
        anthropic:
          files: ["$all", "!**/activities/llm/anthropic/**"]
          deny:
            - {pkg: github.com/anthropics, desc: a vendor's SDK appears only in its adapter}
        openai:
          files: ["$all", "!**/activities/llm/openai/**"]
          deny:
            - {pkg: github.com/openai, desc: a vendor's SDK appears only in its adapter}

formatters:
  enable:
    - gofmt
