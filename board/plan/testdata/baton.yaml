goal: Lend books
check: go test ./...
setup: go mod download
tasks:
  - id: design
    mode: architect
    brief: |
      Decide the tables.
      - [ ] A box in a brief is text.
    done: true
  - id: 1.10
    title: Loans
    needs: design
    touches: [loans/**]
    review: false
    red: true
  - {id: 1.1, run: true, needs: [1.10], done: false}
  - title: Fines
    id: fines # last
    needs: 1.1, design
