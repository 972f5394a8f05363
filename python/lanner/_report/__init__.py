"""Pages and plots. Importing matplotlib is slow, so the rest imports these only when needed."""
