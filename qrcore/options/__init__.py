"""Every option, declared once with its default, range and help. Flags and widgets derive from these."""
