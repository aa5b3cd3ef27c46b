"""What scripts set up before their first table: warehouses, roles, users, grants, integrations."""
