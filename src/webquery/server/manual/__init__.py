"""The manual at /manual/, for readers of the console who have no network. Enter at `routes`."""
