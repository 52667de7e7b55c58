"""This package's Scrapy signals."""

# A branch has run and its items have been through the pipelines; it still has its page. Handlers may be async.
# Arguments: branch (a crawl.branch_run.BranchRun), spider.
branch_ended = object()
