"""The report that ``-s BODED_TRACE=dir`` writes: the branch tree, its failures, and where no browser is needed."""
