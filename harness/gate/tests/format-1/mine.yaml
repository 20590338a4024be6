format: 1
name: mine
run: [cp, "{dir}/q2.jsonl", "{output}"]
queries: [q2]
