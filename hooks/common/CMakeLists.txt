add_hooks()
