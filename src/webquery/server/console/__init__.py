"""The console: one page that works as a plain form, and the modules that make more of it."""
