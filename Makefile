BIN := .venv/bin

.PHONY: demo test lint real benchmark

demo:
	@.ci/setup
	$(BIN)/scrapy crawl boded -a script=bib.xml -O papers.csv
	@echo "The papers are in $(CURDIR)/papers.csv"

test:
	@.ci/setup test
	$(BIN)/python -m pytest -n 4

lint:
	@.ci/setup test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	npm run --silent lint

real:
	@.ci/setup test
	$(BIN)/python -m pytest real $(ARGS)

benchmark:
	@.ci/setup test,benchmark
	$(BIN)/python -m benchmarks $(ARGS)
