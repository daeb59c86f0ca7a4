"""Groups, a ranking or a graph, to sides or folds."""
