"""What every layer needs while it runs: errors, feedback, threads and compilation."""
