"""The BODED language: reads and checks scripts, and runs their steps on a replica."""
