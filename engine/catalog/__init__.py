"""The catalog of objects that users name, and how a name finds one."""
