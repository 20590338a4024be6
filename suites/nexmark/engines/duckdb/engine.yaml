# DuckDB, through its makers' Node.js package, which `make duckdb` installs.
format: 1
name: duckdb
kind: batch
sources: [files]
# Its JSON writer would round the decimals of q1, and q12 needs a clock.
queries: [q0, q2, q3, q4, q4w, q5, q6, q7, q8, q11]
version: node {dir}/run.mjs --version
run: >
  node {dir}/run.mjs --mode={mode} --query={query} --params={params} --threads={threads}
  --person={person} --auction={auction} --bid={bid} --output={output} --metrics={metrics}
ready: ready
done: done
digest: true
