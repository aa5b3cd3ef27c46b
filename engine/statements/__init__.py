"""The statements, a file for each subject. `dispatch` says how to add one."""
