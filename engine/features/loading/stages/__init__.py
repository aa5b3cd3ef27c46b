"""Where files are: stages, the folders behind them, and the commands that move files."""
