"""Times the product beside hand-written peers: ``python -m benchmarks --help``."""
