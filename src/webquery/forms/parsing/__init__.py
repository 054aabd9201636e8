"""Best-effort parsing of forms, after Zhang, He and Chang (SIGMOD 2004)."""
